"""Reading and writing files: atomic writes, text encodings, CSV and Parquet."""
