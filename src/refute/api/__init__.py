"""The Python interface. Its names are public as `refute.NAME`."""
