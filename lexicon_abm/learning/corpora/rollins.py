"""The Rollins corpus, with its two gold lexicons."""

from lexicon_abm._io.published import XSLMODELS, Published
from lexicon_abm._utils.catalog import spell
from lexicon_abm.learning.corpora.corpus import Corpus
from lexicon_abm.learning.corpora.corpus_files import read_corpus
from lexicon_abm.learning.corpora.gold_files import read_gold

ROLLINS = Published(
    "The Rollins corpus",
    "rollins",
    XSLMODELS + "data-raw/data/FGT_data/",
    {
        "words.txt": "b3ff5fdb270377a709a5aeca300d54c854dc13cbb55e6bba3e9ac517663df53a",
        "objects.txt": "54d6e166e18751875ead411af51bd41d1d0f3c82873176bbd705775b4d62279f",
        "gold.txt": "9991a9a293080493e7519a39639aef3a1d4178e7e733986696012d8ca8692255",
    },
    "Rollins corpus: mother-infant play from CHILDES (MacWhinney 2000), with objects and 34 gold "
    "pairs labelled by Frank, Goodman and Tenenbaum (2007, 2009). It is published in "
    "github.com/kachergis/XSLmodels with the 37 pairs that Kievit-Kylar et al. use. CHILDES is "
    "under CC BY-NC-SA 3.0: cite it, share alike, and make no commercial use of it.",
)
GOLDS = {"kievit-kylar": (), "frank": ("oink", "meow", "hiphop")}
"""For each gold lexicon, the words of the published file that it leaves out."""


def gold_of(name: str, published: set[tuple[str, str]]) -> set[tuple[str, str]]:
    lacking = GOLDS[spell("`gold`", name, GOLDS)]
    return {pair for pair in published if pair[0] not in lacking}


def load_rollins(gold: str = "kievit-kylar") -> tuple[Corpus, set[tuple[str, str]]]:
    """The Rollins corpus and a gold lexicon, downloaded on first use.

    The files come from a fixed commit of github.com/kachergis/XSLmodels. Every call checks their
    SHA-256 hashes and prints the credit.

    Args:
        gold: "kievit-kylar" for the 37 pairs that Kievit-Kylar et al. use, or "frank" for the 34 of
            Frank et al., without oink, meow and hiphop.
    """
    folder = ROLLINS.folder()
    pairs = gold_of(gold, read_gold(folder / "gold.txt"))
    return read_corpus(folder / "words.txt", folder / "objects.txt"), pairs
