"""The word learners, as classes whose fields are their parameters."""

from typing import TYPE_CHECKING, Any

from lexicon_abm._utils.catalog import Catalog

if TYPE_CHECKING:
    from lexicon_abm.learning.learner import Learner

DEFAULT_LEARNER = "reference"
DEFAULT_MODEL_OF_PEOPLE = "pairing"
DEFAULT_MODEL_OF_CHOICES = "conjecture"

LEARNERS: "Catalog[type[Learner]]" = Catalog(  # a new one is a file here and a line below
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
        "fazly-xsl": "fazly:FazlyXsl",
        "pursuit": "pursuit:Pursuit",
        "propose-but-verify": "propose_but_verify:ProposeButVerify",
        "rescorla-wagner": "rescorla_wagner:RescorlaWagner",
        "pairing": "pairing:Pairing",
        "yurovsky-frank": "yurovsky_frank:YurovskyFrank",
        "conjecture": "conjecture:Conjecture",
    },
)

__all__ = list(LEARNERS.by_attribute())


def __getattr__(name: str) -> Any:
    """The classes, such as `Beagle`, each imported when it is asked for."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return LEARNERS[LEARNERS.by_attribute()[name]]
