"""One module or folder for each place that tasks come from."""
