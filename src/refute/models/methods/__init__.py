"""The ways to ask a model, with their prompts and the reply parser."""
