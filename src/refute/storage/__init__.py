"""Files in and out: JSON and JSON Lines, atomic writes, the cache and the resumable journal."""
