"""The parsed document: the one form that every file format is read into, and that every later stage reads."""
