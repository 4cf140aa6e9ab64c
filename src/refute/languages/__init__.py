"""One module or folder for each language. No other layer asks which language it has.

language.py is the interface, and registry.py finds the modules that implement it.
"""
