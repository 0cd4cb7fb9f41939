"""Published games of people, which are fetched on first use."""

import csv
from collections.abc import Callable
from functools import partial
from pathlib import Path

import networkx as nx
import pandas as pd

from lexicon_abm._io.published import Published
from lexicon_abm._utils.catalog import spell
from lexicon_abm.replay.games import Games, read_games

_PAIRINGS, _TIPPING = "NameGame-2015-2018-all.tsv", "Empirical-CBBB2018-Flipping.tsv"
CENTOLA = Published(
    "Centola's name games",
    "games",
    "https://raw.githubusercontent.com/scaplan/name-game/"
    "e808725c91f8f6e86ac32b8632e9371fc1eda9ee/data/",
    {
        _PAIRINGS: "e7c5e00e71a2e43256a45d05fe2f2ca4f53d89fd418c0bbdee68fcb6180d34c2",
        _TIPPING: "f6e4aa736081e3d86352b881d5adfe932f1f3a047a7ea6fd44753b7031365bc0",
    },
    "centola: the games of Centola and Baronchelli (2015) and of Centola, Becker, Brackbill and "
    "Baronchelli (2018), as gathered by Guilbeault, Caplan and Yang for "
    "github.com/scaplan/name-game (GPL 3). Cite all three.",
)
HAWKINS = Published(
    "Hawkins's pairs",
    "games",
    "https://raw.githubusercontent.com/hawkrobe/conventions_model/"
    "efafcf84e27bb5fb0a3f681f80a63cd5eb0c5f21/data/experiment2/",
    {
        "allClicks.csv": "2af17e44ad91df85853ddf93ac04135c32f93339b64c4c2d4591cbd9c36b7fb9",
        "allDrops.csv": "3e3e8e4c3d0b9d7e4d81a92e0f75faa78754c944689a11746763da87fdb417c2",
    },
    "hawkins: Experiment 2 of Hawkins et al., From partners to populations, from "
    "github.com/hawkrobe/conventions_model (no licence stated). Cite the paper.",
)
_NEIGHBOURS = 4
_CLUSTERED = 0.25  # a ring's clustering is .5, and a random network's under .1
_TRIALS, _WORDS, _TRIALS_A_BLOCK = 96, 16, 12


def _table(path: Path) -> pd.DataFrame:
    """A tab-separated file, as text. Its hash was checked, so its format needs no checks."""
    return pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False, quoting=csv.QUOTE_NONE)


def _network(population: pd.DataFrame) -> str:
    """The kind of network, inferred from who met whom, since the file does not give it."""
    graph = nx.from_pandas_edgelist(population, "speaker", "hearer")
    if len(graph.edges) > _NEIGHBOURS * len(graph):
        return "mixed"
    return "ring" if nx.average_clustering(graph) > _CLUSTERED else "random"


def _centola(paper: str) -> Games:
    rows = _table(CENTOLA.folder() / _PAIRINGS)
    rows = rows[rows["SourcePaper"] == paper]
    log = pd.DataFrame({"group": rows["OrigExpNum"], "round": rows["Agent_A_roundnum"]})
    for letter, side, word in (("A", "speaker", "word"), ("B", "hearer", "reply")):
        ids = rows[f"Agent_{letter}_id"]  # of which two, in unanswered rows, are empty
        log[side] = ids.mask(ids == "", "unknown in " + log["group"])
        log[word] = rows[f"Agent_{letter}_output"].replace("na", "")
        log[f"{side}_scripted"] = rows[f"Agent_{letter}_isconfed"]
    log["network"] = log["group"].map({name: _network(own) for name, own in log.groupby("group")})
    return read_games(log, columns="keep=network, players=per-group")


def _hawkins() -> Games:
    folder = HAWKINS.folder()
    words = _table(folder / "allDrops.csv")[["gameid", "trialNum", "text"]]
    rows = _table(folder / "allClicks.csv").merge(words).astype({"trialNum": int})
    rows = rows[rows.groupby("gameid")["text"].transform("size") == _TRIALS]
    names = {"gameid": "group", "trialNum": "round", "text": "word", "condition": "condition"}
    names |= {"intendedName": "topic", "clickedName": "guess"}
    log = rows[list(names)].rename(columns=names)
    log["context"] = rows[[f"object{n}name" for n in range(1, 5)]].to_numpy().tolist()
    log["speaker"], log["hearer"] = (log["round"] + 1) % 2, log["round"] % 2
    objects = pd.Index(sorted(set(log["topic"])))
    kinds = objects.str[:-1].to_numpy()  # blueSquare1 and blueSquare2 are siblings
    siblings = pd.DataFrame(kinds[:, None] == kinds, objects, objects)
    log = log.sort_values(["group", "round"])
    return read_games(log, words=_WORDS, block=_TRIALS_A_BLOCK, similarity=siblings)


GAMES: dict[str, Callable[[], Games]] = {
    "centola-2015": partial(_centola, "CB2015"),
    "centola-2018": partial(_centola, "CBBB2018"),
    "hawkins": _hawkins,
}


def load_games(name: str) -> Games:
    """People's games from a published experiment, downloaded on first use.

    Args:
        name: "centola-2015", "centola-2018" or "hawkins". The column `network` of the first is
            inferred from who met whom. Of the last, only pairs with all 96 trials are kept.
            Each object there has the `similarity` 1 to its sibling, and 0 to the others.
    """
    return GAMES[spell("name of published games", name, GAMES)]()


def load_tipping() -> pd.DataFrame:
    """For each group of `centola-2018`, whether it tipped, as Guilbeault et al. give it."""
    rows = _table(CENTOLA.folder() / _TIPPING)
    return pd.DataFrame({"group": rows["instance_id"], "tipped": rows["flip"] == "TRUE"})
