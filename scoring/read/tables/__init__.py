"""Tables as people save them: CSV, TSV, XLSX, JSON and Parquet, with columns found by name."""
