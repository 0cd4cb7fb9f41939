"""What can happen in a population, a file each. A new one is listed in `simulation/settings.py`.

A feature's file has a `Section` of settings (`section.py`) and, if it acts during a run, a
`Feature` (`feature.py`). The command line reads the sections for its help, so these files import
heavy libraries only on use.
"""

from pkgutil import iter_modules

import lazy_loader

# So `features.rounds` needs no import of its own. __init__.pyi tells type checkers the same.
__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__, [module.name for module in iter_modules(__path__)]
)
