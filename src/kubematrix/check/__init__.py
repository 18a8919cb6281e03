"""Sends users' manifests to real API servers, and says what each version makes of them."""
