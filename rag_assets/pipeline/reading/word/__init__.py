"""Read Word files into blocks."""
