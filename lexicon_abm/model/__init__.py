"""The Mesa face of a run: the model, its agents, and checkpoints."""

from lexicon_abm.model.lexicon_model import LexiconModel

__all__ = ["LexiconModel"]
