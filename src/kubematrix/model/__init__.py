"""Versions, behaviours, verdicts and results. No I/O."""
