"""Settings in which there is something to see."""

from typing import Any, NamedTuple


class Preset(NamedTuple):
    story: str
    settings: dict[str, Any]


PRESETS = {
    "Dialects on a lattice": Preset(
        "Neighbours agree first. Dialects form, and then swallow each other.",
        dict(rule="lateral-inhibition", topology="lattice", n_agents=400, n_objects=5, n_words=8),
    ),
    "The paper's pair": Preset(
        "Two agents agree, but on average do no better than words given out at random.",
        dict(rule="unsupervised", n_agents=2, n_objects=16, n_words=8, resolution=10_000),
    ),
    "The collapse into few words": Preset(
        "In a crowd with no feedback, popular words come to name everything.",
        dict(rule="unsupervised", n_agents=100, n_objects=16, n_words=8, resolution=1000),
    ),
    "The exclusive speaker": Preset(
        "Speakers avoid words that already name something, and reach the optimum.",
        dict(rule="unsupervised", speaker="exclusive", n_objects=16, n_words=16, resolution=3000),
    ),
    "The tipping point": Preset(
        "11% who never yield overturn a convention. Try 0.09: they fail.",
        dict(
            rule="naming-game",
            n_agents=2000,
            n_words=2,
            lexicons="settled",
            committed=0.11,
            max_episodes=2_000_000,
        ),
    ),
}
