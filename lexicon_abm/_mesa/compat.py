"""Where Mesa 3.3 and 3.5 differ, or need a hand."""

import inspect
import itertools
import traceback
from random import Random
from types import FrameType

import mesa
import networkx as nx
from mesa.discrete_space import Network

from lexicon_abm._utils.errors import LexiconError

_BEFORE_3_4 = tuple(map(int, mesa.__version__.split(".")[:2])) < (3, 4)


class Model(mesa.Model):
    """A model that can go on after Ctrl-C or an error in a step."""

    def _do_step(self) -> None:
        # Mesa 3.5 books each step at the end of the last, so after a failed one none would come.
        try:
            super()._do_step()
        except BaseException:
            self._default_schedule._schedule_next(self.time + 1)
            raise

    def has_own_events(self) -> bool:
        """Whether Mesa 3.5 has more in store than the next step."""
        if _BEFORE_3_4:
            return False
        waiting = (event for event in self._event_list._events if not event.CANCELED)
        return any(event is not self._default_schedule._current_event for event in waiting)

    @property
    def next_agent_id(self) -> int:
        if not _BEFORE_3_4:
            return int(self.agent_id_counter)
        self.next_agent_id = number = next(mesa.Agent._ids[self])
        return int(number)

    @next_agent_id.setter
    def next_agent_id(self, number: int) -> None:
        if _BEFORE_3_4:
            mesa.Agent._ids[self] = itertools.count(number)
        else:
            self.agent_id_counter = number

    def set_clock(self, steps: int) -> None:
        """Be as if so many steps had been taken."""
        self.steps = steps
        if not _BEFORE_3_4:
            self.time = float(steps)
            self._default_schedule._current_event.cancel()
            self._default_schedule._schedule_next(self.time + 1)


def network_space(graph: nx.Graph, random: Random) -> Network:
    """Mesa's space, without the spring layout that takes Mesa 3.5 minutes on a large graph."""
    takes_layout = "layout" in inspect.signature(Network).parameters
    return Network(graph, random=random, **({"layout": None} if takes_layout else {}))


def _frames_of_batch_run() -> list[FrameType]:
    """It tells a model nothing of itself, and each version has a trap that only it should meet."""
    frames = (frame for frame, _ in traceback.walk_stack(inspect.currentframe()))
    return [frame for frame in frames if frame.f_globals.get("__name__") == "mesa.batchrunner"]


def require_seed_passed_on(rng: object) -> None:
    """Mesa 3.5's `batch_run` puts None in the place of an `rng` among its `parameters`."""
    if rng is None and not _BEFORE_3_4:
        frames = _frames_of_batch_run()
        if any("rng" in frame.f_locals.get("parameters", ()) for frame in frames):
            raise LexiconError("Mesa's batch_run drops these seeds: give them as its rng=[...].")


def expose_last_state(model: mesa.Model) -> None:
    """Keep `mesa.batch_run` from losing the state in which a run ended.

    Mesa 3.3's reports the step before the model's last. It, and no other caller, is shown a step
    count that is one higher.
    """
    columns = getattr(model.datacollector, "model_vars", {}).values()
    recorded = max(map(len, columns), default=model.steps + 1)
    if _BEFORE_3_4 and recorded > model.steps and _frames_of_batch_run():
        model.steps += 1


def release(model: mesa.Model) -> None:
    """Give back the memory of a model that is done with, which Mesa 3.3 would keep for ever."""
    vars(model).clear()
