"""What `lexicon-abm viz` serves."""

from lexicon_abm.app import LexiconApp

page = LexiconApp()
