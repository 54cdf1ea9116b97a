"""A comparison of cases as a file to send."""
