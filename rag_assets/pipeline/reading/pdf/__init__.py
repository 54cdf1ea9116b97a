"""Read PDF pages into blocks: words, running headers and footers, tables, figures, reading order and paragraphs."""
