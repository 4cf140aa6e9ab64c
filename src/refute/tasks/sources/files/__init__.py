"""Task files: JSON, JSON Lines and parquet."""
