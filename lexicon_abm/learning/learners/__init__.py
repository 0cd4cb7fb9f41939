"""The learners, by name. A new one is a file here and a line in `LEARNERS`."""

from typing import TYPE_CHECKING

from lexicon_abm.catalog import Catalog

if TYPE_CHECKING:
    from lexicon_abm.learning.learner import Learner

DEFAULT_LEARNER = "reference"

LEARNERS: "Catalog[type[Learner]]" = Catalog(
    "`learner`",
    __name__,
    {
        "reference": "reference:Reference",
        "cooc": "counting:Cooccurrence",
        "pmi": "counting:Pmi",
        "g2": "counting:G2",
        "beagle": "beagle:Beagle",
        "esa": "esa:Esa",
        "fdtri": "fdtri:Fdtri",
        "hal": "hal:Hal",
        "lsa": "lsa:Lsa",
        "isa": "isa:Isa",
        "kachergis": "kachergis:Kachergis",
        "frank": "frank:Frank",
        "ibm1": "ibm1:Ibm1",
        "fazly": "fazly:Fazly",
        "pursuit": "pursuit:Pursuit",
    },
)
