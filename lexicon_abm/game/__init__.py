"""The game itself: its state, random stream, schedulers and loop. It knows nothing of Mesa."""

SCHEDULERS = ("round-robin", "random-speaker", "random-hearer", "random-edge", "shuffled")

GAME_VERSION = 1
"""Raised whenever a seed comes to give another run, so that stores never mix the two."""
