"""Rules against people's games."""
