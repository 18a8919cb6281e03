"""Views of results.json: stored, in the terminal, and as a page."""
