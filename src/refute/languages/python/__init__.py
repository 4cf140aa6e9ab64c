"""Python 3, under CPython or PyPy."""
