"""What a task's inputs look like: their grammar, bounds and relations. Nothing here runs code."""
