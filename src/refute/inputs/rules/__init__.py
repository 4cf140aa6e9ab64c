"""Relations between the values of one list. Each can be tested, and made to hold."""
