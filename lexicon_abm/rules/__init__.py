"""The published rules, and some of our own, a file each.

Each can be imported by its name in capitals, such as `NAMING_GAME`, to mix it or to vary it.
Each is written with `rulekit` alone, so a copy of its file runs as a rule of your own.
"""

from typing import TYPE_CHECKING

from lexicon_abm._utils.catalog import Catalog

if TYPE_CHECKING:
    from lexicon_abm.rulekit import Rule

RULES: "Catalog[Rule]" = Catalog(  # a new rule is a file here and a line below
    "`rule`",
    __name__,
    {
        "unsupervised": "unsupervised:UNSUPERVISED",
        "supervised": "supervised:SUPERVISED",
        "naming-game": "naming_game:NAMING_GAME",
        "lateral-inhibition": "lateral_inhibition:LATERAL_INHIBITION",
        "observational": "observational:OBSERVATIONAL",
        "roth-erev": "roth_erev:ROTH_EREV",
        "best-response": "best_response:BEST_RESPONSE",
        "threshold": "threshold:THRESHOLD",
        "recency": "recency:RECENCY",
        "annealed": "annealed:ANNEALED",
        "bayesian": "bayesian:BAYESIAN",
        "components": "components:COMPONENTS",
        "rsa": "rsa:RSA",
    },
)

DEFAULT_RULE_OF_PEOPLE = "recency"

__all__ = list(RULES.by_attribute())


def __getattr__(name: str) -> "Rule":
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return RULES[RULES.by_attribute()[name]]
