"""One module or folder for each job that a user can ask for."""
