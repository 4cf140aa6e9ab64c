"""Reading the layout and bounds of a problem's input from its statement. It runs no program."""
