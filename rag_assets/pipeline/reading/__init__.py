"""Read files into blocks of text, tables and figures, in reading order."""
