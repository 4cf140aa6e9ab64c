"""C and C++, with the Windows dialect of Codeforces."""
