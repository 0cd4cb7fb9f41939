"""Learning word-object pairs from a corpus of utterances and the objects in view."""
