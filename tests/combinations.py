"""Random settings of every feature. A new feature adds its values to one of the lists here.

If it cannot be combined with some others, say so in `fit_together`.
"""

import random

import networkx as nx

UNTIDY = nx.MultiDiGraph(
    [(n, (n + 1) % 7, {"weight": n + 1}) for n in range(7)] + [(0, 1), (2, 2), (7, 0)]
)
UNTIDY.add_node(8)
CONTACTS = [(time, time % 5, (3 * time + 1) % 7 + 5) for time in range(70)]
CHANGES = [{"at": 10, "add": [(0, 5)]}, {"at": 45, "remove": [(0, 5)]}]

RULES = [
    {"rule": "unsupervised"},
    {"rule": "unsupervised", "speaker": "exclusive", "relearning": True},
    {"rule": "supervised"},
    {"rule": "supervised", "speaker": "obverter", "hearer": "matching"},
    {"rule": "observational"},
    {"rule": "observational", "speaker": "matching", "hearer": "matching"},
    {"rule": "naming-game", "resolution": None},
    {"rule": "naming-game", "resolution": None, "n_words": None, "rule_options": {"beta": 0.6}},
    {"rule": "lateral-inhibition", "n_words": None},
    {"rule": "lateral-inhibition", "rule_options": {"reward": 0.3, "penalty": 0.4}},
    {"rule": "roth-erev", "rule_options": {"forgetting": 0.1}},
    {"rule": "best-response", "resolution": None, "rule_options": {"memory": 3}},
    {"rule": "threshold", "resolution": None, "rule_options": {"memory": 4}},
    {"rule": "recency"},
    {"rule": "annealed", "rule_options": {"hot": 0.4, "cooling": 2}},
    {"kinds": {"a": "supervised", "b": {"rule": "observational", "speaker": "matching"}}},
    {"kinds": {"a": "naming-game", "b": {"rule": "naming-game", "rule_options": {"beta": 0.5}}}}
    | {"resolution": None},
]
SIZES = [  # on both sides of each size at which the code takes another way
    {"n_objects": 1, "n_words": 3, "context_size": 1, "resolution": 6},
    {"n_objects": 3, "n_words": 5, "context_size": 2, "resolution": 6},
    {"n_objects": 3, "n_words": 4, "context_size": 3, "resolution": 50},
    {"n_objects": 5, "n_words": 40, "context_size": 3, "resolution": 60},
    {"n_objects": 70, "n_words": 90, "context_size": 2, "resolution": 12},
]
NETWORKS = [
    {"n_agents": 2},
    {"n_agents": 6},
    {"n_agents": 6, "scheduler": "shuffled"},
    {"n_agents": 8, "topology": "ring", "scheduler": "round-robin"},
    {"n_agents": 9, "topology": "lattice", "scheduler": "random-edge"},
    {"n_agents": 9, "topology": "small-world", "scheduler": "random-hearer"},
    {"n_agents": 9, "topology": "communities", "n_communities": 2, "degree": 3},
    {"n_agents": 10, "topology": "ring", "edge_changes": CHANGES},
    {"n_agents": 7, "topology": "ring", "relinking": 0.5, "swapping": 0.3},
    {"n_agents": 7, "scheduler": "rounds"},
    {"graph": UNTIDY},
    {"graph": UNTIDY, "scheduler": "rounds"},
    {"meetings": [[0, 1, 2], [2, 3], [3, 4, 5, 1], [6, 0]]},
    {"contacts": CONTACTS},
    {"contacts": CONTACTS[:20], "shuffle_contacts": True, "repeat_contacts": True},
    {"contacts": CONTACTS, "directed_contacts": True},
]
CROWD = {"n_agents": 1100}  # beyond what a processor's cache holds
BIRTHS = [
    {},
    {},
    {"turnover": 0.3, "lessons": 4},
    {"turnover": 0.2, "lessons": 2, "learning_age": 15, "replaced": "oldest"},
    {"turnover": 1.5, "lessons": 2, "replaced": "oldest", "selection": "payoff"},
    {"turnover": 0.5, "lessons": 4, "replaced": "all", "teachers": 2, "lesson_topics": "each"},
    {"turnover": 0.4, "lessons": 3, "replaced": "all", "selection": "payoff", "learning_age": 0},
    {"turnover": 0.07, "lessons": 6, "learner": "cooc"},
]
MEETINGS = [{}, {}, {}, {"group_size": 3}, {"group_size": 6}, {"exchange": "simultaneous"}]
LOGS = [{}, {"log_episodes": True}]
TOPICS = [{}, {}, {"zipf": 1.5}, {"topic": "least-known"}]
NOISE = [{}, {"noise": 0.3}]
PEOPLE = [
    {},
    {},
    {"groups": 2, "lexicons": "settled"},
    {"committed": 0.3, "committed_by": "degree"},
    {"committed_nodes": [1], "groups": 2},
]
ENDINGS = [{}, {"until": "max-episodes"}, {"until": "consensus"}]
STILL = {
    "turnover": 0,
    "relinking": 0,
    "swapping": 0,
    "zipf": None,
    "topic": None,
    "contexts": None,
}
STILL |= {"group_size": None, "exchange": None, "log_episodes": None}
"""Under these nothing changes between episodes, and all topics are equally likely."""

WIDE = {"n_objects": 40, "n_words": 200, "resolution": 1000, "hearer": "matching"}
ALWAYS = {  # what random draws seldom meet, and would lose with the next change of a list
    200: SIZES[1] | NETWORKS[1] | BIRTHS[2],  # runs that share a plan, but not their deaths
    201: WIDE | NETWORKS[3] | RULES[2],  # hearers weigh many words that nobody says
    203: SIZES[0] | CROWD | RULES[0],
    204: SIZES[0] | CROWD | RULES[6],
}
STRUCTURED = [  # in place of a rule and the sizes
    {"rule": "bayesian", "context_size": 3},
    {"rule": "components", "features": [2, 3], "symbols": 2, "length": 2, "context_size": 2},
    {"rule": "bayesian", "rule_options": {"pragmatic": 0, "slips": 0.2}, "lexicons": "random"},
    {"rule": "components", "features": [2, 2], "symbols": 2, "length": 2, "lexicons": "random"},
    {"rule": "naming-game", "features": [2, 2], "symbols": 2, "length": 3},
    {"kinds": {"a": "components", "b": "bayesian"}, "resolution": 3}
    | {"features": [2, 2], "symbols": 2, "length": 2},
    {"rule": "supervised", "features": [3, 2], "symbols": 3, "length": 2, "resolution": 9},
]
_THREE, _FOUR = SIZES[1], {"n_objects": 4, "n_words": 3, "resolution": 6}
SITUATED = [  # in place of a rule and the sizes
    _THREE | {"rule": "rsa", "space": "line", "width": 1, "utility": "similarity"},
    _FOUR | {"rule": "rsa", "word_costs": [0, 0.01, 0.03], "contexts": [[0, 3], [2], [1, 2, 3]]},
    _FOUR | {"rule": "roth-erev", "space": "grid", "width": 0.8, "utility": "similarity"},
    _FOUR | {"rule": "supervised", "contexts": [[0, 1, 2], [3, 1]], "space": "circle"},
    _THREE | {"rule": "observational", "utility": [[1, 0.5, 0], [0.2, 3, 0], [0, 1, 1]]},
    _FOUR
    | {"rule": "naming-game", "resolution": None, "n_words": None}
    | {"contexts": [[0, 1], [1, 2, 3]], "space": "line", "width": 2, "utility": "similarity"},
    _THREE
    | {"kinds": {"a": "rsa", "b": {"rule": "rsa", "rule_options": {"habit": 0}}}}
    | {"similarity": [[1, 0.9, 0], [0.1, 1, 0], [0, 0.5, 0.7]]},
]
LISTS = (SIZES, RULES, NETWORKS, BIRTHS, TOPICS, NOISE, PEOPLE, ENDINGS, MEETINGS, LOGS)


def fit_together(settings):
    """Whether a model has to accept them. This does not ask the package."""
    size, n_agents = settings.get("group_size"), settings.get("n_agents", 0)
    for_pairs = "relinking" in settings or settings.get("scheduler") == "rounds"
    neighbours = 2 if "topology" in settings else n_agents - 1  # what most speakers are sure of
    conflicts = (
        size and (for_pairs or size - 1 > neighbours),
        "exchange" in settings and "meetings" in settings,
        "kinds" in settings and settings.get("topology") == "communities",  # which names groups
        "topic" in settings and settings.get("rule") == "roth-erev",  # which keeps no counts
    )
    return not any(conflicts)


def merged(entries):
    settings = {name: value for entry in entries for name, value in entry.items()}
    return {name: value for name, value in settings.items() if value is not None} | {
        "max_episodes": 60
    }


def draws(seed):
    """An entry from each list, again and again. They need not fit together."""
    rng = random.Random(seed)
    while True:
        yield [rng.choice(one) for one in LISTS]


def entries_of(seed):
    if seed in ALWAYS:
        return [ALWAYS[seed]]
    return next(entries for entries in draws(seed) if fit_together(merged(entries)))


def settings_of(seed):
    return merged(entries_of(seed))


def structured_entries_of(seed):
    """Without payoffs at every birth, which take minutes in Python, or topics that need counts.

    Nor a `learner`, whose lexicon `brute_force.Remembering` cannot see.
    """
    left_out = {"selection", "topic", "learner"}
    drawn = ([*rest, STRUCTURED[seed % len(STRUCTURED)]] for _, _, *rest in draws(seed))
    quick = (entries for entries in drawn if not merged(entries).keys() & left_out)
    return next(entries for entries in quick if fit_together(merged(entries)))


def situated_settings_of(seed):
    """Without what these refuse: a topic by counts, rewards where nobody guesses, and selection
    by a payoff that costs may make negative."""
    own = SITUATED[seed % len(SITUATED)]
    left_out = {"topic", "exchange"} if "utility" in own else {"topic"}
    left_out |= {"selection"} if "word_costs" in own else set()
    drawn = (merged([*rest, own]) for _, _, *rest in draws(seed))
    return next(one for one in drawn if fit_together(one) and not one.keys() & left_out)


def structured_settings_of(seed):
    return merged(structured_entries_of(seed))
