"""Building programs, and running them: in fresh processes, or in batches on a fast path."""
