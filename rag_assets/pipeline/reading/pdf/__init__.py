"""PDF pages to blocks: words, furniture, tables, figures, order, paragraphs."""
