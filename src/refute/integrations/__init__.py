"""Adapters between the judge and other tools: Inspect AI and trainers."""
