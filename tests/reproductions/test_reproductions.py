from functools import partial

import numpy as np
import pandas as pd
import pytest
from helpers import invoke

from lexicon_abm import Study, read_games
from lexicon_abm.learning import Experiment, generate_condition, generate_corpus
from lexicon_abm.learning.corpora import rollins
from lexicon_abm.learning.people import xsl
from lexicon_abm.replay import published
from lexicon_abm.reproductions import REPRODUCTIONS, bench, on_networks, people_in_games
from lexicon_abm.reproductions.fits import fit_line


def test_the_list():
    assert [line.split()[0] for line in invoke("reproduce").stdout.splitlines()] == list(
        REPRODUCTIONS
    )
    assert "did you mean 'figure-" in invoke("reproduce", "figure1").stderr


def made_up_games(name):
    rng = np.random.default_rng(1)
    log = pd.DataFrame([rng.permutation(6)[:2] for _ in range(60)], columns=["speaker", "hearer"])
    log = log.assign(group=np.arange(60) // 30, word=rng.integers(2, size=60))
    if name == "hawkins":
        return read_games(log.assign(topic=rng.integers(2, size=60), guess=1))
    scripted = {f"{side}_scripted": log[side] == 0 for side in ("speaker", "hearer")}
    return read_games(log.assign(reply=1, **scripted))


LONG = ("open-problem", "populations", "figure-1", "claims")
WITH_BIRTHS = ("community-structure", "three-regimes", "three-ways", "obverter")


def cut_short(episodes, *, settings=({},), **study):
    return Study(settings=[one | {"max_episodes": episodes} for one in settings], **study)


@pytest.mark.slow
@pytest.mark.parametrize("size", ["small", pytest.param("full", marks=pytest.mark.full)])
@pytest.mark.parametrize("name", list(REPRODUCTIONS))
def test_each_writes_a_figure_its_data_and_a_comparison(name, size, tmp_path, monkeypatch):
    if size == "small" and name in LONG:
        monkeypatch.setattr(bench, "Study", partial(cut_short, 2000))
    if size == "small" and name in WITH_BIRTHS:
        monkeypatch.setattr(bench, "Study", partial(cut_short, 3))
    if size == "small" and name in (*WITH_BIRTHS, "speaker-and-hearer"):
        monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    made_up = generate_corpus(100, n_words=60, n_objects=6)
    monkeypatch.setattr(rollins, "load_rollins", lambda: made_up)
    designs = [generate_condition(6, 2, n) for n in (1, 2, 3)]
    people = Experiment(designs).with_accuracy(np.linspace(0.9, 0.2, 18))
    monkeypatch.setattr(xsl, "load_xsl", lambda: people)
    monkeypatch.setattr(published, "load_games", made_up_games)
    monkeypatch.setattr(
        published, "load_tipping", lambda: pd.DataFrame({"group": ["1"], "tipped": True})
    )
    monkeypatch.setattr(people_in_games, "NAME_RULES", ("recency", "best-response(memory=3)"))
    monkeypatch.setattr(people_in_games, "EXACT_MATRIX_RULES", ("observational",))
    monkeypatch.setattr(people_in_games, "RANDOM_MATRIX_RULES", ("supervised",))
    monkeypatch.setattr(on_networks, "EPISODES", 20_000)
    monkeypatch.setattr(on_networks, "EPISODES_ON_THE_MAP", 200 if size == "small" else 20_000)
    assert invoke("reproduce", name, "--out", tmp_path, "--samples", 3, "--jobs", 1).exit_code == 0
    assert (tmp_path / f"{name}.png").stat().st_size > 10_000
    assert len(pd.read_csv(tmp_path / f"{name}.csv")) > 1
    measured = pd.read_csv(tmp_path / f"{name}-comparison.csv", dtype=str)["measured"]
    assert measured.str.contains(r"\d|^not reproduced").all()
    assert not measured.str.contains("nan").any()


def test_the_fit_by_hand():
    # Through (1, 3) and (2, 5) the slope is y2 - y1 and the intercept 2 y1 - y2.
    fit = fit_line(pd.Series([1.0, 2]), pd.Series([3.0, 5]), pd.Series([0.1, 0.2]))
    assert fit == pytest.approx((2, 1, np.hypot(0.1, 0.2), np.hypot(0.2, 0.2)))
