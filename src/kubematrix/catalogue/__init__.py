"""What tests declare about themselves, and which of them run. No cluster is needed for any of it."""
