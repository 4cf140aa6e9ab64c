"""Finds and shrinks a counterexample with no generator and no model. hunter.py is the loop."""
