"""An exam: an outside agent reads tasks and submits inputs, which become predictions."""
