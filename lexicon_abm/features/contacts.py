"""Measured contacts, played in their order."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at
from lexicon_abm._utils.seeds import shuffled
from lexicon_abm.features.draft import Draft
from lexicon_abm.features.feature import Feature, Hooks, Saved
from lexicon_abm.features.section import Section, setting
from lexicon_abm.game.schedulers import Contacts
from lexicon_abm.game.state import (
    EPISODES,
    Game,
)
from lexicon_abm.game.stream import below

if TYPE_CHECKING:
    from lexicon_abm.simulation.run_state import RunState


@dataclass(frozen=True, kw_only=True)
class ContactSettings(Section):
    _title = "Who meets whom"

    contacts: Any = setting(
        None, object, "A list of timed contacts, each played as one episode.", fixed=True
    )
    directed_contacts: bool = setting(
        False,
        bool,
        "Let the first person of each contact speak, rather than a random one.",
        fixed=True,
    )
    repeat_contacts: bool = setting(False, bool, "Begin the list of contacts again when it ends.")
    shuffle_contacts: bool = setting(
        False, bool, "Play the contacts in a random order, as a control.", fixed=True
    )

    @staticmethod
    def _prepare(draft: Draft) -> None:
        if draft["contacts"] is None:
            for name in ("directed_contacts", "repeat_contacts", "shuffle_contacts"):
                draft.drop(name, "without `contacts`", by=("contacts", "graph", "topology"))
            return
        from lexicon_abm.networks.contacts import as_table, graph_of

        others = ("graph", "topology", "scheduler", "edge_changes", "relinking", "swapping")
        draft.refuse_together("contacts", others, "both say who meets whom")
        draft.idle |= {"scheduler", "relinking", "swapping"}
        draft["contacts"] = table = as_table(draft["contacts"], draft["directed_contacts"])
        people = len(set(table.iloc[:, 1:].to_numpy(object).ravel()))
        draft.list_network("contacts", people, partial(graph_of, table))
        draft.last_listed = None if draft["repeat_contacts"] else len(table)
        draft.features.append(MeasuredContacts)


@compilable
def _first_speaks(game: Game, contacts: Contacts) -> tuple[int, int]:
    pair = contacts.data[at(game.counters[EPISODES] % len(contacts.data))]
    return int(pair[0]), int(pair[1])


@compilable
def _either_speaks(game: Game, contacts: Contacts) -> tuple[int, int]:
    pair = contacts.data[at(game.counters[EPISODES] % len(contacts.data))]
    side = below(game.stream, 2)
    return int(pair[at(side)]), int(pair[at(1 - side)])


class MeasuredContacts(Feature):
    def __init__(self, run: RunState, saved: Saved | None) -> None:
        from lexicon_abm.networks.contacts import pairs_of

        settings = run.plan.settings
        self._pairs = run.plan.cached("pairs", lambda: pairs_of(settings.contacts)[0])
        self._order = None
        if settings.shuffle_contacts:
            n_contacts = len(self._pairs)
            if saved:
                self._order = saved.whole("contact_order", (n_contacts,), n_contacts - 1)
            else:
                self._order = shuffled(n_contacts, run.seed, "contacts")
            self._pairs = self._pairs[self._order]

    def hooks(self, run: RunState) -> Hooks:
        scheduler = _first_speaks if run.network.graph.is_directed() else _either_speaks
        return Hooks(scheduler=scheduler, contact_data=self._pairs)

    def save(self, run: RunState) -> dict[str, Any]:
        return {} if self._order is None else {"contact_order": self._order}
