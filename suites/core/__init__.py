"""The core profile: what every sound cluster must do. docs/core-profile.md describes it."""
