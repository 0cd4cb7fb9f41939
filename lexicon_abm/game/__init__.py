"""The game itself: its state, random stream, schedulers and loop. It knows nothing of Mesa."""

SCHEDULERS = ("round-robin", "random-speaker", "random-hearer", "random-edge", "shuffled")
