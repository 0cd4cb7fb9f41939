"""Learning word-object pairs from a corpus of utterances and the objects in view."""

import lazy_loader

# The public names are listed in __init__.pyi. Each is imported on first use, so that the command
# line starts without Mesa or Numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
