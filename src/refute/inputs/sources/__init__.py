"""Ways to derive a description of the input."""
