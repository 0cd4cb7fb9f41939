"""The game itself: its state, random stream, schedulers and loop. It knows nothing of Mesa."""

SCHEDULERS = (
    "round-robin",
    "random-speaker",
    "random-hearer",
    "random-edge",
    "shuffled",
    "rounds",
)

GAME_VERSION = 4
"""Raised whenever a seed comes to give another run, so that stores never mix the two.

`simulation/corrections.py` lists the settings that differ, so that stores of the others go on.
"""
