"""The published rules, a file each. A new one is a file here and a line in `RULES`."""

from typing import TYPE_CHECKING

from lexicon_abm.catalog import Catalog

if TYPE_CHECKING:
    from lexicon_abm.game.rule import Rule

RULES: "Catalog[Rule]" = Catalog(
    "`rule`",
    __name__,
    {
        "unsupervised": "unsupervised:UNSUPERVISED",
        "supervised": "supervised:SUPERVISED",
    },
)
