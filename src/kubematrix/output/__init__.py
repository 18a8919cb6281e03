"""Turns a result into text, Markdown, a page and JSON. A command builds one `Document`, and no view of its own."""
