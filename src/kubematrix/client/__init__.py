"""Talks to an API server in plain dicts, so that a test sees exactly what the server said."""
