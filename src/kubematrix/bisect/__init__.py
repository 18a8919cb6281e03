"""Finds the two neighbouring releases between which a behaviour changes."""
