"""The stored results that a later version of the game corrects.

A release that changes what a seed gives raises `GAME_VERSION`, and adds a line to `CORRECTIONS`.
Each predicate describes a past version, so its rules' names and its limits are never updated.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from lexicon_abm.game import SCHEDULERS
from lexicon_abm.game.births import birth_time
from lexicon_abm.simulation.stuck import first_test

_INVENTING_RULES = {"naming-game", "lateral-inhibition"}
_RULES_OF_VERSION_2 = _INVENTING_RULES | {
    "unsupervised",
    "supervised",
    "observational",
    "roth-erev",
    "best-response",
    "annealed",
}
_RULES_OF_VERSION_3 = _RULES_OF_VERSION_2 | {"threshold", "recency", "bayesian", "components"}
_NAMED_FUNCTIONS = {
    "until": ("frozen", "settled", "consensus", "max-episodes"),
    "topic": ("random", "least-known"),
    "scheduler": SCHEDULERS,
}
_TOO_FEW_NEIGHBOURS = "most speakers had too few neighbours for the `group_size`"
_RANDOM_TOPOLOGIES = ("small-world", "scale-free", "random", "communities")


@dataclass(frozen=True)
class StoredSetting:
    """What a store or a checkpoint knows of a setting, without the program that wrote it.

    A *setting* is here one combination of parameters, and a store is a folder of results, whose
    manifest describes their study. `setting[name]` is a parameter's column, or None. A user's model
    class has columns only for the arguments that it was given.
    """

    key: str
    study: Mapping[str, Any]  # as the manifest has it
    stop_reasons: set[str]

    def __getitem__(self, name: str) -> Any:
        return self.study["settings"][self.key].get(name)

    def product(self, *names: str) -> int:
        total = 1
        for name in names:
            total *= self[name] if isinstance(self[name], int | float) else 0
        return total

    def records(self, measure: str) -> bool:
        """Whether it has this measure, of the population or of a group."""
        return any(name.partition(":")[0] == measure for name in self.study["measures"])

    def is_measured_only_when(self, stop_reason: str) -> bool:
        return self.stop_reasons == {stop_reason} and not self.study["times"]

    def of_each_kind(self, name: str) -> list[Any]:
        """The rule, speaker, hearer or "rule_options.NAME" of each kind of agent."""
        if not self["kinds"] or self.study["model_class"]:
            return [self[name]]
        kinds = json.loads(self["kinds"]).values()
        if name.startswith("rule_options."):
            return [(kind["rule_options"] or {}).get(name.partition(".")[2]) for kind in kinds]
        return [kind[name] for kind in kinds]


class Correction(NamedTuple):
    """A fix that changes results, and which stored settings it `touches`."""

    versions: tuple[int, ...]  # of the game, whose results were wrong
    touches: Callable[[StoredSetting], object]
    sentence: str
    is_certain: bool = True  # if not, only playing stored runs again can tell

    @property
    def mark(self) -> str:
        """What the column `correction` says."""
        return self.sentence if self.is_certain else f"perhaps {self.sentence}"


def _rules(setting: StoredSetting) -> set[str]:
    return set(setting.of_each_kind("rule")) - {None}


def _has_committed(setting: StoredSetting) -> bool:
    return bool(setting["committed"] or setting["committed_nodes"])


def _network_moves(setting: StoredSetting) -> bool:
    return bool(setting["relinking"] or setting["swapping"])


def _may_isolate(setting: StoredSetting) -> bool:
    is_drawn_so = setting["topology"] in ("random", "communities")
    return bool(is_drawn_so or setting["graph"] or setting["edge_changes"])


def _has_words_enough(setting: StoredSetting) -> bool:
    """In an undisturbed naming game, an agent invents at most one word for each object."""
    is_disturbed = setting["turnover"] or setting["noise"] or setting["lexicons"]
    has_one_each = setting.product("n_words") >= setting.product("n_agents", "n_objects")
    return _rules(setting) == {"naming-game"} and has_one_each and not is_disturbed


def _has_open_vocabulary(setting: StoredSetting) -> bool:
    """Whether `n_words` was not set, and the rule invents words."""
    if "open_vocabularies" in setting.study:
        return setting.key in setting.study["open_vocabularies"]
    default_n_words = min(setting.product("n_agents", "n_objects"), 10**6)
    return bool(_rules(setting) & _INVENTING_RULES) and setting["n_words"] == default_n_words


def _needs_more_words(setting: StoredSetting) -> bool:
    return _has_open_vocabulary(setting) and not _has_words_enough(setting)


def _measured_exclusive_speakers(setting: StoredSetting) -> bool:
    return setting["speaker"] == "exclusive" and not setting.is_measured_only_when("frozen")


def _shared_its_turnover(setting: StoredSetting) -> bool:
    """Whether the runs of a batch shared one state of turnover.

    They did not if each built its own Mesa model, network or committed agents.
    """
    if not setting["turnover"] or setting.study["model_class"]:
        return False
    built_a_model = setting["agent_class"] or setting["episodes_per_step"]
    changed_edges = setting.stop_reasons == {"max-episodes"} and any(
        float(change["at"]) <= setting["max_episodes"]
        for change in json.loads(setting["edge_changes"] or "[]")
    )
    had_its_own_network = (
        setting["topology"] in _RANDOM_TOPOLOGIES
        or setting["shuffle_contacts"]
        or _network_moves(setting)
        or changed_edges
    )
    return not (built_a_model or had_its_own_network or _has_committed(setting))


def _has_large_matrices_on_a_network(setting: StoredSetting) -> bool:
    is_complete = setting["topology"] == "complete" and not setting["edge_changes"]
    has_many = setting.product("n_objects", "n_words") > 4096 or _needs_more_words(setting)
    return has_many and not is_complete


def _is_committed_to_a_matrix(setting: StoredSetting) -> bool:
    """A matrix as `committed_lexicon` can have ties and empty rows, unlike a list of words."""
    lexicon = str(setting["committed_lexicon"] or "[]")
    return not lexicon.startswith("[") or lexicon.startswith("[[")


def _measured_empty_rows(setting: StoredSetting) -> bool:
    if not _rules(setting) & _INVENTING_RULES:
        return False
    if _has_open_vocabulary(setting) or _has_words_enough(setting):
        return False
    stays_full = (
        _rules(setting) == {"naming-game"}
        and setting["lexicons"] == "settled"  # an established lexicon, not the ending
        and not (setting["turnover"] or _is_committed_to_a_matrix(setting))
    )
    ends_full = setting.is_measured_only_when("consensus") and not _may_isolate(setting)
    return not (stays_full or ends_full)


def _measured_conversion_to_ties(setting: StoredSetting) -> bool:
    may_tie = _is_committed_to_a_matrix(setting) or "obverter" in setting.of_each_kind("speaker")
    return setting.records("conversion") and _has_committed(setting) and may_tie


def _forgets(setting: StoredSetting) -> bool:
    return "roth-erev" in _rules(setting) and any(setting.of_each_kind("rule_options.forgetting"))


def _anneals_under_ten_agents(setting: StoredSetting) -> bool:
    defaults = {"hot": 0.205, "cold": 0.1, "cooling": 30_000}
    has_defaults = all(
        default in setting.of_each_kind(f"rule_options.{name}")
        for name, default in defaults.items()
    )
    return "annealed" in _rules(setting) and has_defaults and setting.product("n_agents") < 10


def _has_users_agents(setting: StoredSetting) -> bool:
    has_own_class = setting["agent_class"] or setting.study["model_class"]
    return bool(has_own_class or _rules(setting) - _RULES_OF_VERSION_2)


def _is_a_function(setting: StoredSetting, name: str) -> bool:
    return setting[name] not in (None, *_NAMED_FUNCTIONS[name])


def _saw_newborns(setting: StoredSetting) -> bool:
    if not setting["turnover"]:
        return False
    # A model class has columns only for its arguments, so the sizes may not be known.
    is_known = setting["n_agents"] and setting["max_episodes"] is not None
    ends_by_the_clock = is_known and setting["until"] == "max-episodes" and not setting["contacts"]
    grows_its_noise = setting["noise"] and _has_open_vocabulary(setting)
    if not ends_by_the_clock or grows_its_noise:
        return True
    rate = setting["turnover"] / (setting["n_agents"] if setting["replaced"] == "all" else 1)
    cap = setting["max_episodes"]
    times = [*setting.study["times"], *([cap] if "max-episodes" in setting.stop_reasons else [])]
    return any(  # whether a birth fell on a measured episode
        0 < birth_time(0.0, rate, int(time * rate) + rounding) == time <= cap
        for time in times
        for rounding in (0, 1)
    )


def _may_have_been_stuck(setting: StoredSetting) -> bool:
    changes = any(setting[name] for name in ("turnover", "relearning", "relinking", "swapping"))
    if changes or setting["until"] in (None, "max-episodes"):
        return False
    if not setting.stop_reasons & {"max-episodes", "end-of-contacts"}:
        return False
    units = setting.product("n_agents", "n_objects", "resolution")
    is_of_the_paper = _rules(setting) <= {"unsupervised", "supervised"}
    return is_of_the_paper and (setting["max_episodes"] or 10**8) >= first_test(units)


def _lacked_neighbours(setting: StoredSetting) -> bool:
    size, degree = setting["group_size"] or 2, setting["degree"]
    return bool(degree) and degree + 1 < size < setting.product("n_agents")


def _may_have_lacked_neighbours(setting: StoredSetting) -> bool:
    """Where the setting `degree` does not tell most agents' number of neighbours."""
    has_groups = 2 < (setting["group_size"] or 2) < setting.product("n_agents")
    is_untold = setting["topology"] not in ("complete", "ring")
    return has_groups and is_untold and not _lacked_neighbours(setting)


def _ran_users_functions(setting: StoredSetting) -> bool:
    has_own_class = setting["agent_class"] or setting.study["model_class"]
    has_own_function = any(_is_a_function(setting, name) for name in ("scheduler", "topic"))
    return bool(has_own_class or has_own_function or _rules(setting) - _RULES_OF_VERSION_3)


def _had_payoffs_of_unequal_topics(setting: StoredSetting) -> bool:
    is_unequal = setting["zipf"] or len({*json.loads(setting["object_weights"] or "[]")}) > 1
    has_payoffs = setting["selection"] == "payoff" or setting.records("payoff")
    return bool(is_unequal and has_payoffs and setting["n_objects"] != 1)


CORRECTIONS = (
    Correction(
        (1,),
        lambda s: s["edge_changes"] and s["scheduler"] in ("round-robin", "shuffled"),
        "an edge change began the scheduler's round anew",
    ),
    Correction(
        (1,),
        lambda s: s["topology"] == "communities" and s.product("n_agents") > 2000,
        "large networks of communities were drawn otherwise",
    ),
    Correction(
        (1,),
        lambda s: s.records("retention") and _may_isolate(s),
        "retention left out isolated founders",
    ),
    Correction(
        (1,),
        lambda s: (
            s["committed_lexicon"] and "table #" in str(s["lexicons"])
        ),  # given as a DataFrame
        "numbers in `committed_lexicon` were taken as places, not as the words' names",
    ),
    Correction((1,), _needs_more_words, "words could run out, though `n_words` was not set"),
    Correction(
        (1,), _measured_exclusive_speakers, "measures took every agent for the paper's speaker"
    ),
    Correction(
        (1,),
        lambda s: _has_committed(s) and _rules(s) - _RULES_OF_VERSION_2,
        "a rule of your own could change committed agents",
    ),
    Correction(
        (2,),
        _shared_its_turnover,
        "under `turnover`, later runs of a batch played with the first one's deaths and lessons",
    ),
    Correction(
        (2,),
        _has_large_matrices_on_a_network,
        "neighbor_accuracy, neighbor_error and payoff could be wrong beyond 4,096 pairs of an "
        "object and a word",
    ),
    Correction(
        (1, 2),
        lambda s: s["noise"],
        "accuracies, errors and payoffs, and so selection by payoff, left out the `noise`",
    ),
    Correction(
        (1, 2),
        _measured_empty_rows,
        "once `n_words` had run out, an empty row was measured as silent, though it says any word",
    ),
    Correction(
        (1, 2),
        _measured_conversion_to_ties,
        "conversion counted a match where committed agents had no likeliest word",
    ),
    Correction(
        (2,),
        _forgets,
        "words with a probability under 1e-12 counted as in use, and stood against consensus",
    ),
    Correction(
        (2,),
        lambda s: _network_moves(s) and (s["until"] == "frozen" or "frozen" in s.stop_reasons),
        "runs ended as frozen while `relinking` or `swapping` still moved the network",
    ),
    Correction(
        (2,),
        _anneals_under_ten_agents,
        "the annealed rule played so few agents that its default options collapse the lexicon",
    ),
    Correction(
        (1, 2),
        _has_users_agents,
        "your own speakers and hearers were measured without declared probabilities, or down to "
        "negligible ones, and your own agents could end as frozen while they still learned",
        is_certain=False,
    ),
    Correction(
        (1, 2),
        lambda s: s.study["model_class"],
        "your model class itself chose settings that are corrected, such as `noise`",
        is_certain=False,
    ),
    Correction(
        (1, 2, 3),
        _saw_newborns,
        "births came just after an episode, so that measures and endings saw newborns who had not "
        "played",
    ),
    Correction(
        (2, 3),
        lambda s: _is_a_function(s, "until"),
        "a function given as `until` was asked late, and not at the cap",
    ),
    Correction(
        (1, 2, 3),
        _may_have_been_stuck,
        "any runs that could no longer change played on, and now end as stuck",
    ),
    Correction((3,), _lacked_neighbours, _TOO_FEW_NEIGHBOURS),
    Correction((3,), _may_have_lacked_neighbours, _TOO_FEW_NEIGHBOURS, is_certain=False),
    Correction(
        (3,),
        _ran_users_functions,
        "your own functions ran partly as Python and partly compiled, or your own agents or model "
        "were measured otherwise",
        is_certain=False,
    ),
    Correction(
        (1, 2, 3, 4),
        _had_payoffs_of_unequal_topics,
        "payoffs, and so selection by payoff, counted all topics alike despite their frequencies",
    ),
)


def corrections_since(version: int) -> list[Correction]:
    """Those that results of this version of the game lack."""
    return [correction for correction in CORRECTIONS if version in correction.versions]
