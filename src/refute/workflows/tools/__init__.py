"""The tools that agents get: in `refute generate`, in the Inspect task and over MCP."""
