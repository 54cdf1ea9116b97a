"""Read spreadsheets into tables."""
