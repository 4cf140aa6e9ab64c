"""The stress test: an attempt's generator, run again and again."""
