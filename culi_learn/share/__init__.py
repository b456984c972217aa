"""Cards out to files and back in, and the MCP server."""
