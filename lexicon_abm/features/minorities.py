"""A committed minority: agents who never learn or die."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from lexicon_abm._utils.arrays import Bools, Int32s, Int64s
from lexicon_abm._utils.errors import LexiconError, inside
from lexicon_abm._utils.seeds import shuffled
from lexicon_abm.features.draft import Draft
from lexicon_abm.features.feature import Feature, Saved
from lexicon_abm.features.lexicons import (
    counts_of,
    counts_of_words,
    distinct_lexicon,
    n_distinct_lexicons,
)
from lexicon_abm.features.run import Run
from lexicon_abm.features.section import Section, setting
from lexicon_abm.game.state import IS_PLAYER, NONE
from lexicon_abm.game.whole_rows import read_counts

WHO_IS_COMMITTED = {"committed", "committed_by", "committed_nodes"}


@dataclass(frozen=True, kw_only=True)
class MinoritySettings(Section):
    _title = "Groups and minorities"

    committed: float = setting(
        0.0,
        float,
        "Committed share",
        "The share of agents who never learn or die, rounded to whole agents.",
        high=1,
    )
    committed_by: str | None = setting(
        None,
        str,
        "Committed by",
        "How committed agents are chosen: at random (the default), or highest degree first.",
        choices=("random", "degree"),
    )
    committed_nodes: Sequence[Hashable] | None = setting(
        None, list, "Committed agents", "The committed agents by name, instead of a share."
    )
    committed_lexicon: Sequence[int | str] | None = setting(
        None,
        list,
        "Committed words",
        "The committed agents' word for each object. By default the one that fewest agents say.",
    )

    @staticmethod
    def _resolve(draft: Draft) -> None:
        share, nodes = draft["committed"], draft["committed_nodes"]
        by = ("committed", "committed_nodes")
        if share and nodes:
            raise LexiconError(
                "`committed` and `committed_nodes` both say who is committed: give one."
            )
        if share:
            draft.default(committed_by="random")
        else:
            draft.drop("committed_by", "without a `committed` share", by)
        if share or nodes:
            draft.turn_on(Minority, "committed")
        else:
            draft.drop("committed_lexicon", "without `committed` agents", by)


def _choose(run: Run, saved: Saved | None) -> Bools:
    settings, network = run.settings, run.network
    committed = np.zeros(network.n_agents, bool)
    if settings.committed_nodes:
        with inside("committed_nodes"):
            committed[[network.index(node) for node in settings.committed_nodes]] = True
        return committed
    n_committed = round(settings.committed * network.n_agents)
    if n_committed == 0:
        raise LexiconError(
            f"`committed` ({settings.committed}) is nobody among {network.n_agents} agents: raise "
            "it or `n_agents`."
        )
    order = shuffled(network.n_agents, run.seed, "committed")
    if settings.committed_by == "degree" and not network.is_complete:
        degrees = network.outgoing.ends - network.outgoing.starts
        order = order[np.argsort(-degrees[order], kind="stable")]
    if saved and saved.parent and saved.parent.settings.committed_by == settings.committed_by:
        order = order[np.argsort(~saved.parent.roster.committed[order], kind="stable")]
    committed[order[:n_committed]] = True
    return committed


def _words_in(run: Run) -> Int32s:
    now = run.snapshot()
    return now.likeliest_words if run.tabulator.has_own_speakers else now.strongest_words


def _rival_words(run: Run, parent: Run | None) -> Int64s:
    """For each object, the word that the fewest say. Ties go to a lexicon of its own."""
    count, n_words = n_distinct_lexicons(run), run.game.n_words
    words = distinct_lexicon(count - 1, count, run)
    if run.settings.lexicons is None and run.episodes == 0:
        return words  # nobody has a convention yet
    # A fork does not know of its agents' own methods yet.
    speaking = parent if parent and parent.tabulator.has_own_speakers else run
    for obj, said in enumerate(_words_in(speaking)[run.game.agents.roles & IS_PLAYER > 0].T):
        speakers = np.bincount(said[said != NONE], minlength=n_words)
        words[obj] = np.argmin(speakers * n_words + (np.arange(n_words) - words[obj]) % n_words)
    return words


def _lexicon_of_the_committed(run: Run) -> Int32s:
    first = int(run.roster.committed.argmax())
    if run.roster.keeps_counts[first]:
        counts: Int32s = read_counts(run.game, first, first + 1)[0]
        return counts
    return counts_of_words(run.snapshot().strongest_words[first], run)


class Minority(Feature):
    name = "minority"
    allows_freezing = True
    reports = ("committed_agents",)

    def __init__(self, run: Run, saved: Saved | None) -> None:
        if not (saved and "committed" in saved.values):
            run.set_committed(_choose(run, saved))

    def start(self, run: Run, saved: Saved | None) -> None:
        """Give them the settings' lexicon, or that of a fork's earlier minority, or a rival one."""
        if saved and not saved.changes & {*WHO_IS_COMMITTED, "committed_lexicon"}:
            return
        agents = np.flatnonzero(run.roster.committed)
        given = run.settings.committed_lexicon
        parent = saved.parent if saved and "committed_lexicon" not in saved.changes else None
        if given is not None:
            run.set_counts(agents, counts_of(given, run, agents, "committed_lexicon"))
        elif parent and parent.roster.committed.any():
            run.set_counts(agents, _lexicon_of_the_committed(parent))
        else:
            run.set_counts(
                agents, counts_of_words(_rival_words(run, saved.parent if saved else None), run)
            )
