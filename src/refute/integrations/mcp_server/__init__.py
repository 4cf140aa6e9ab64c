"""`refute serve`: the tools and the exam over the Model Context Protocol. Needs the extra `mcp`."""
