"""The options of pytest and of every command: `flags` spells them, `values` types them, `settings` resolves them."""
