"""Which stored settings each correction touches, and which it spares."""

import json
from pathlib import Path

import pytest

from lexicon_abm.game import GAME_VERSION
from lexicon_abm.simulation.corrections import CORRECTIONS, StoredSetting

MANIFEST = Path(__file__).parents[1] / "stored/release-2/turnover/manifest.json"
STUDY = json.loads(MANIFEST.read_text())["study"]
PLAIN = next(iter(STUDY["settings"].values()))  # 6 agents, 4 objects, 4 words and no event

BIRTHS = {"turnover": 0.013, "until": "max-episodes"}  # none at 100 or at the cap, 200
NAMES = {"rule": "naming-game", "n_words": 24}
WIDE = {"n_objects": 100, "n_words": 100}
CONVERSION = {"committed": 0.2, "measures": ["conversion:a"]}
FORGETFUL = {"rule": "roth-erev", "speaker": None, "rule_options": {"forgetting": 0.1}}
ANNEALED = {"rule": "annealed"} | {
    f"rule_options.{name}": value
    for name, value in (("hot", 0.205), ("cold", 0.1), ("cooling", 30_000.0))
}
CHANGE = '[{"at": 5, "remove": [[0, 1]]}]'


@pytest.mark.parametrize(
    ("version", "facts", "expected"),
    [
        (1, {}, ""),
        (1, {"scheduler": "round-robin", "edge_changes": CHANGE}, "round anew"),
        (1, {"topology": "communities", "n_agents": 2001}, "drawn otherwise"),
        (1, {"topology": "random", "measures": ["retention"]}, "isolated founders"),
        (1, {"lexicons": "table #1", "committed_lexicon": "[1]"}, "taken as places"),
        (1, NAMES | BIRTHS, "could run out"),
        (1, NAMES, ""),
        (1, {"speaker": "exclusive"}, "paper's speaker"),
        (1, {"speaker": "exclusive", "ended": "frozen", "times": []}, ""),
        (1, BIRTHS, ""),
        (1, {"noise": 0.1}, "`noise`"),
        (2, {}, ""),
        (2, BIRTHS, "deaths and lessons"),
        (2, BIRTHS | {"topology": "ring"}, "deaths and lessons"),
        (2, BIRTHS | {"topology": "small-world"}, ""),
        (2, BIRTHS | {"committed": 0.2}, ""),
        (2, BIRTHS | {"edge_changes": CHANGE}, ""),
        (2, BIRTHS | {"episodes_per_step": 10}, ""),
        (2, {"noise": 0.1}, "`noise`"),
        (2, WIDE, ""),
        (2, WIDE | {"topology": "ring"}, "4,096"),
        (2, WIDE | {"topology": None, "graph": "graph #1"}, "4,096"),
        (2, {"rule": "lateral-inhibition", "topology": "ring", "is_open": True}, "4,096"),
        (2, NAMES | {"topology": "ring", "is_open": True}, ""),
        (2, NAMES | {"n_words": 2}, "empty row"),
        (2, NAMES | {"n_words": 2, "lexicons": "settled"}, ""),
        (2, NAMES | {"n_words": 2, "ended": "consensus", "times": []}, ""),
        (2, CONVERSION | {"committed_lexicon": "[[1, 1, 0, 0]]"}, "likeliest"),
        (2, CONVERSION | {"speaker": "obverter"}, "likeliest"),
        (2, CONVERSION | {"committed_lexicon": "[0, 1, 2, 3]"}, ""),
        (2, {"rule": "roth-erev", "rule_options.forgetting": 0.1}, "1e-12"),
        (2, {"rule": "mixed", "kinds": json.dumps({"a": FORGETFUL})}, "1e-12"),
        (2, {"rule": "roth-erev", "rule_options.forgetting": 0.0}, ""),
        (2, {"swapping": 0.1}, "still moved"),
        (2, {"relinking": 0.1, "until": "consensus", "ended": "frozen"}, "still moved"),
        (2, {"relinking": 0.1, "until": "max-episodes"}, ""),
        (2, ANNEALED, "collapse"),
        (2, ANNEALED | {"n_agents": 16}, ""),
        (2, ANNEALED | {"rule_options.cold": 0.2}, ""),
        (2, {"rule": "mine"}, "your own speakers"),
        (2, {"agent_class": "Mine"}, "your own speakers"),
        (3, {}, ""),
        (3, BIRTHS, ""),
        (3, BIRTHS | {"turnover": 0.005}, "saw newborns"),
        (3, BIRTHS | {"turnover": 0.06, "replaced": "all", "max_episodes": 199}, "saw newborns"),
        (3, BIRTHS | {"turnover": 0.06, "replaced": "all", "max_episodes": 99}, ""),
        (3, BIRTHS | {"until": "consensus"}, "saw newborns"),
        (3, {"until": "ten_words"}, "asked late"),
        (3, {"max_episodes": 4096}, "stuck"),
        (3, {"max_episodes": 4096, "ended": "frozen"}, ""),
        (3, {"max_episodes": 4096, "until": "max-episodes"}, ""),
        (3, {"n_agents": 50, "degree": 4, "group_size": 10}, "too few neighbours"),
        (3, {"n_agents": 50, "degree": 4, "group_size": 5, "topology": "ring"}, ""),
        (3, {"group_size": 5, "topology": None, "graph": "graph #1"}, "too few neighbours"),
        (3, {"group_size": 6, "topology": "lattice"}, ""),
        (3, {"group_size": 5}, ""),
        (3, BIRTHS | {"n_agents": None, "max_episodes": None}, "saw newborns"),
        (3, {"rule": "recency"}, ""),
        (3, {"rule": "mine"}, "partly compiled"),
        (3, {"scheduler": "mine"}, "partly compiled"),
        (4, BIRTHS | {"zipf": 1, "selection": "payoff"}, "all topics alike"),
        (3, {"object_weights": "[1, 2, 1, 1]", "measures": ["payoff:a"]}, "all topics alike"),
        (3, {"object_weights": "[2, 2, 2, 2]", "measures": ["payoff"]}, ""),
        (3, {"zipf": 1}, ""),
        (GAME_VERSION, BIRTHS | {"noise": 0.1, "rule": "mine"}, ""),
    ],
)
def test_what_is_touched(version, facts, expected):
    study = STUDY | {name: facts[name] for name in ("measures", "times") if name in facts}
    study["settings"] = {"s": PLAIN | facts}
    study["open_vocabularies"] = ["s"] if facts.get("is_open") else []
    if version == 1:
        del study["open_vocabularies"]
    setting = StoredSetting("s", study, {facts.get("ended", "max-episodes")})
    found = [
        one.sentence for one in CORRECTIONS if version in one.versions and one.touches(setting)
    ]
    assert len(found) == bool(expected)
    assert expected in "".join(found)
