"""Files to blocks of text, tables and figures in reading order."""
