"""The spec: a readable description of a problem's inputs. spec.py is its interface."""
