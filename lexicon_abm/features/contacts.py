"""A temporal network: measured contacts between pairs, played one an episode in their order."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at, choose
from lexicon_abm._utils.seeds import shuffled
from lexicon_abm.features.draft import Draft
from lexicon_abm.features.feature import Feature, Hooks, Saved, Slot
from lexicon_abm.features.run import Run
from lexicon_abm.features.section import Section, setting
from lexicon_abm.game.saving import checked
from lexicon_abm.game.schedulers import Contacts
from lexicon_abm.game.state import EPISODES, Game
from lexicon_abm.game.stream import below


@dataclass(frozen=True, kw_only=True)
class ContactSettings(Section):
    _title = "Who meets whom"

    contacts: Any = setting(
        None,
        object,
        "Contacts",
        "A list of timed contacts, each played as one episode.",
        fixed=True,
    )
    directed_contacts: bool = setting(
        False,
        bool,
        "The first speaks",
        "Let the first person of each contact speak, rather than a random one.",
        fixed=True,
    )
    repeat_contacts: bool = setting(
        False, bool, "Repeat contacts", "Begin the list of contacts again when it ends."
    )
    shuffle_contacts: bool = setting(
        False,
        bool,
        "Shuffle times",
        "Play the contacts in a random order, as a control.",
        fixed=True,
    )

    @staticmethod
    def _prepare(draft: Draft) -> None:
        if draft["contacts"] is None:
            for name in ("directed_contacts", "repeat_contacts", "shuffle_contacts"):
                draft.drop(name, "without `contacts`", by=("contacts", "graph", "topology"))
            return
        from lexicon_abm.networks.contacts import as_table, graph_of

        draft.turn_on(MeasuredContacts, "contacts")
        draft.idle |= {"scheduler", "relinking", "swapping"}
        draft["contacts"] = table = as_table(draft["contacts"], draft["directed_contacts"])
        people = len(set(table.iloc[:, 1:].to_numpy(object).ravel()))
        draft.list_network("contacts", people, partial(graph_of, table))
        draft.last_listed = None if draft["repeat_contacts"] else len(table)


@compilable
def _first_speaks(game: Game, contacts: Contacts) -> tuple[int, int]:
    pairs = contacts.scheduler_data.pairs
    pair = pairs[at(game.counters[EPISODES] % len(pairs))]
    return int(pair[0]), int(pair[1])


@compilable
def _either_speaks(game: Game, contacts: Contacts) -> tuple[int, int]:
    first, second = _first_speaks(game, contacts)
    is_reversed = below(game.stream, 2) == 1
    return choose(is_reversed, second, first), choose(is_reversed, first, second)


class MeasuredContacts(Feature):
    name = "contacts"
    allows_freezing = True
    fills = (Slot.SCHEDULER, Slot.NETWORK, Slot.EDGES)
    needs_unfilled = (Slot.GROUP_SIZE,)

    def __init__(self, run: Run, saved: Saved | None) -> None:
        from lexicon_abm.networks.contacts import pairs_of

        self._pairs = run.plan.cached("pairs", lambda: pairs_of(run.settings.contacts)[0])
        self._order = None
        if run.settings.shuffle_contacts:
            n_contacts = len(self._pairs)
            if saved:
                self._order = checked(saved.of(self), "order", (n_contacts,), n_contacts - 1)
            else:
                self._order = shuffled(n_contacts, run.seed, "contacts")
            self._pairs = self._pairs[self._order]

    def hooks(self, run: Run) -> Hooks:
        scheduler = _first_speaks if run.network.graph.is_directed() else _either_speaks
        return Hooks(scheduler=scheduler, data={"pairs": self._pairs})

    def save(self, run: Run) -> dict[str, Any]:
        return {} if self._order is None else {"order": self._order}
