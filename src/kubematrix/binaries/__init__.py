"""Fetches programs into the cache."""
