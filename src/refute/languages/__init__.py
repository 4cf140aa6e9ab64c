"""One module or folder for each language. No other layer asks which language it has."""
