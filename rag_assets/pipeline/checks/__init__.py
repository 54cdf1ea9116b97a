"""The checks that every document goes through, as plain functions of its parts."""
