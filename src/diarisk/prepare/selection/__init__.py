"""Choosing clinical variables. Selectors see one column for each, with categories as codes."""
