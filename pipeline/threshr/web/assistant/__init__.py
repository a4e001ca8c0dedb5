"""The MCP server, by which an assistant searches and reads a crawl. Each answer is short, and is Markdown."""
