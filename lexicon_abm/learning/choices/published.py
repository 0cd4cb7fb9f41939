"""The data set `choices`: five studies from three laboratories. No demographic column is read."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lexicon_abm._io.published import Published
from lexicon_abm.learning.choices.data import Choices, Session, Trial


def _published(
    study: str, repository: str, place: str, licence: str, files: dict[str, str]
) -> Published:
    url = f"https://raw.githubusercontent.com/{repository}/{place}/"
    credit = f"choices: {study}, from github.com/{repository} ({licence}). Cite the paper."
    return Published(study, "choices", url, files, credit)


YUROVSKY = _published(
    "Yurovsky and Frank (2015)",
    "dyurovsky/XSIT-MIN",
    "fb441993e03348006427d2223bd3417411d0bce1/data",
    "no licence stated",
    {
        "exp1_long.csv": "0417e623c733adb20e1684f5488164ffee341f8e05ade970b6880c4be56e7695",
        "exp2_long.csv": "00dcf812e323d6da58414badbb72619f51e531be4a65b64a959bc65fbd81adbd",
    },
)
ZETTERSTEN = _published(
    "Zettersten, Wojcik, Benitez and Saffran (2018)",
    "mzettersten/crossSit",
    "e88f9dfa47f48a8e698ebd7efca07ca648e8d40f/data",
    "MIT",
    {"CrossSit.txt": "4c7b2551bc6332359771499574a9ef57f68aa12bb50fe04b1a1b758b36737ee3"},
)
BENITEZ = _published(
    "Benitez, Zettersten and Wojcik (2020)",
    "mzettersten/crossSitRep",
    "f1a0e9c638c2f741976e63c37ca69020d2037cad/data",
    "MIT",
    {"CrossSitRep_allData.csv": "6ba39dbbc338795ca9068e5e7d2e4efb057dea63bfb7c21fd0826fa39ad645ea"},
)
SAFFRAN = _published(
    "Zettersten and Saffran (2021)",
    "mzettersten/crossAct",
    "d390ff3a9716c7fb0a277f3d3a65ff821afa943c/data",
    "MIT",
    {"Crossact_data.csv": "7cd1c89e84b7e20ad197c6d26213427101918237d26a52c1a2e139dcfa8e4109"},
)
KACHERGIS = _published(
    "Kachergis and Yu (2017)",
    "kachergis/response-XSL",
    "960e791ced0ffe71d1e5a61a01b25b42a2ab1bf9/analysis",
    "no licence stated",
    {
        "cogsci2014_hypothesis.RData": (
            "bf03d7e345116bb66988d8b83ae4a50d68055d7ceeee77fb5f5dae4aae2bc394"
        ),
        "orig_4x4.txt": "efdf80efb70ba28c5e8158d6faaa572adbd1ed636682df410331c190683222bc",
    },
)
_PRACTICE_TRIALS = 4  # of Yurovsky and Frank


def _people(rows: pd.DataFrame, person: str, order: list[str]) -> Iterator[tuple[Any, list[Any]]]:
    """Each person's name, and their rows in order."""
    each: dict[Any, list[Any]] = {}
    for row in rows.sort_values([person, *order], kind="stable").to_dict("records"):
        each.setdefault(row[person], []).append(row)
    return iter(each.items())


def _session(
    lab: str, experiment: str, condition: str, person: str, trials: list[Trial]
) -> Session:
    labels = {"lab": lab, "experiment": experiment, "condition": condition, "participant": person}
    return Session(labels, trials)


def _yurovsky_and_frank(folder: Path, number: int) -> Iterator[Session]:
    """Only each word's second trial was logged. All the objects of its first were new."""
    columns = ["subid", "trial.num", "trialType", "numPic", "interval", "correct"]
    table = pd.read_csv(folder / f"exp{number}_long.csv", usecols=columns)
    for person, rows in _people(table, "subid", ["trial.num"]):
        trials = {}
        for item, row in enumerate(rows):
            word, kind, second = (
                f"word{item}",
                row["trialType"],
                row["trial.num"] - _PRACTICE_TRIALS,
            )
            first, later = ([f"{s}{item}.{k}" for k in range(row["numPic"])] for s in ("a", "b"))
            trials[second - row["interval"] - 1] = Trial(
                word, first, word, chosen=first[0], is_scored=False
            )
            later[0] = old = first[kind == "Switch"]
            word = f"new{item}" if kind == "New Label" else word
            chosen = old if row["correct"] else later[1]
            trials[second] = Trial(word, later, word, old, labels={"kind": kind}, chosen=chosen)
        condition = f"{rows[0]['numPic']} objects, interval {rows[0]['interval']}"
        ordered = [trials[place] for place in sorted(trials)]
        yield _session("stanford", f"yurovsky-frank-{number}", condition, f"yf{person}", ordered)


def _zettersten(folder: Path) -> Iterator[Session]:
    shown = ["target", "distracter1", "distracter2", "distracter3"]
    columns = ["ResponseID", "expName", "trialKind", "trialOrder", "label", "response", *shown]
    table = pd.read_csv(folder / "CrossSit.txt", sep="\t", usecols=columns)
    people = _people(table[table["trialKind"] == "training"], "ResponseID", ["trialOrder"])
    for number, (_, rows) in enumerate(people, 1):
        trials = []
        for row in rows:
            word, objects = row["label"], [row[name] for name in shown]
            trials.append(
                Trial(word, objects, word, objects[0], chosen=objects[row["response"] - 1])
            )
        yield _session("wisconsin", "zettersten-2018", rows[0]["expName"], f"z{number}", trials)


def _benitez(folder: Path) -> Iterator[Session]:
    columns = ["id", "group", "condition", "trial_type", "trial_index", "image1", "image2"]
    columns += ["sound1", "sound2", "sound", "correct", "selected_image"]
    table = pd.read_csv(folder / "CrossSitRep_allData.csv", usecols=columns)
    table["is_test"] = table["trial_type"] == "test"
    for person, rows in _people(table, "id", ["is_test", "trial_index"]):
        trials = []
        for row in rows:
            word, objects = row["sound"], [row["image1"], row["image2"]]
            trials.append(
                Trial(word, objects, word, row["correct"], True, chosen=row["selected_image"])
                if row["is_test"]
                else Trial([row["sound1"], row["sound2"]], objects)
            )
        experiment = "benitez-children" if rows[0]["group"] == "kids" else "benitez-adults"
        yield _session("wisconsin", experiment, rows[0]["condition"], f"b{person}", trials)


def _zettersten_and_saffran(folder: Path) -> Iterator[Session]:
    images = [f"image{number}" for number in range(1, 9)]
    columns = ["subject", "age_group", "ambiguity_condition", "trialType", "trialIndex", *images]
    columns += ["label", "label1", "label2", "choiceImage", "randomImage", "targetImage"]
    table = pd.read_csv(folder / "Crossact_data.csv", usecols=columns, low_memory=False)
    for person, rows in _people(table[table["age_group"] == "adults"], "subject", ["trialIndex"]):
        trials = []
        for row in rows:
            if row["trialType"] == "test":
                word, objects = row["label"], [row[name] for name in images]
                answer, chosen = row["targetImage"], row["choiceImage"]
                trials.append(Trial(word, objects, word, answer, True, chosen=chosen))
            else:  # on a selection trial, one pair is the person's pick and the other random
                shown = (
                    images[:2] if row["trialType"] == "learning" else ["choiceImage", "randomImage"]
                )
                trials.append(Trial([row["label1"], row["label2"]], [row[name] for name in shown]))
        condition = rows[0]["ambiguity_condition"]
        yield _session("wisconsin", "zettersten-saffran", condition, f"zs{person}", trials)


def _kachergis_and_yu(folder: Path) -> Iterator[Session]:
    """Word n names object n, and object 0 is "don't know"."""
    import rdata

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Missing constructor|Unknown encoding")
        tables = rdata.read_rda(folder / "cogsci2014_hypothesis.RData")
    order = np.loadtxt(folder / "orig_4x4.txt", str).tolist()
    everything = sorted({name for names in order for name in names}, key=int)
    tests = dict(_people(tables["test"], "Subject", ["Trial"]))
    for person, rows in _people(tables["hyp"], "subject", ["trial", "time_w_played"]):
        if len(rows) < np.size(order):
            continue
        sessions = {"passive": [Trial(names, names) for names in order], "hypothesis": []}
        for place, row in enumerate(rows):
            names, word = order[row["trial"]], str(row["word"])
            chosen = str(row["obj_selected"]) if row["obj_selected"] else None
            continues = place % len(names) > 0
            trial = Trial(names, names, word, word, chosen=chosen, continues=continues)
            sessions["hypothesis"].append(trial)
        for row in tests[person]:
            word, chosen = str(row["Word"]), str(row["ObjectSelected"])
            sessions[row["Cond"]].append(Trial(word, everything, word, word, True, chosen=chosen))
        for block, name in (("hypothesis", "responses"), ("passive", "passive")):
            yield _session(
                "indiana", f"kachergis-yu-{name}", name, f"ky{person:.0f}", sessions[block]
            )


def load_choices() -> Choices:
    """33,934 choices of 2,552 people in three laboratories, downloaded on first use.

    - stanford: Yurovsky and Frank (2015). A word's first trial was not logged, and is rebuilt from
      the design; its guess is not scored. `kind` is Same, Switch or New Label, and the `answer` is
      the object that was shown before. A choice of any other counts as one of them.
    - wisconsin: the training trials of Zettersten et al. (2018); Benitez et al. (2020), with the 15
      children whom the paper drops; the adults of Zettersten and Saffran (2021).
    - indiana: the 42 people of Kachergis and Yu (2017) who gave all their training answers.
    """
    stanford = YUROVSKY.folder()
    return Choices(
        [
            *_yurovsky_and_frank(stanford, 1),
            *_yurovsky_and_frank(stanford, 2),
            *_zettersten(ZETTERSTEN.folder()),
            *_benitez(BENITEZ.folder()),
            *_zettersten_and_saffran(SAFFRAN.folder()),
            *_kachergis_and_yu(KACHERGIS.folder()),
        ]
    )
