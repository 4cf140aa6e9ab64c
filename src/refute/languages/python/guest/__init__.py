"""Code that runs inside the interpreter which runs Python programs, and never inside refute.

That interpreter may be PyPy or another version, so this package keeps to Python 3.9 and its
standard library, and imports its own modules relatively.
"""
