"""Settings in which there is something to see."""

from typing import Any, NamedTuple


class Preset(NamedTuple):
    """`shown` are the fields that its story is about. Its `seed` gives a run near the median."""

    story: str
    settings: dict[str, Any]
    shown: tuple[str, ...]
    seed: int = 1


_GENERALISING = dict(rule="rsa", rule_options=dict(after_failure=0, generalization=1), n_agents=10)


PRESETS = {
    "Dialects on a lattice": Preset(
        "Neighbours agree first. Dialects form, and then swallow each other.",
        dict(rule="lateral-inhibition", topology="lattice", n_agents=400, n_objects=5, n_words=8),
        ("rule", "topology", "n_agents", "n_objects", "n_words"),
        seed=11,
    ),
    "Colour names": Preset(
        "Ten agents name 330 colour chips, and use a word for similar chips too. Their categories "
        "come to look like those of real languages.",
        dict(**_GENERALISING, space="colors", width=14, n_words=8, max_episodes=60_000),
        ("n_words", "width", "n_agents"),
        seed=7,
    ),
    "Categories on a line": Preset(
        "Thirty shades lie on a line, and a near miss counts. Three words divide it into bands.",
        dict(
            **_GENERALISING,
            n_objects=30,
            n_words=3,
            space="line",
            width=3,
            utility="similarity",
            max_episodes=20_000,
        ),
        ("n_words", "width", "space"),
    ),
    "A pair with no feedback": Preset(
        "Two agents agree, but on average do no better than words given out at random.",
        dict(rule="unsupervised", n_agents=2, n_objects=16, n_words=8, resolution=10_000),
        ("rule", "n_objects", "n_words"),
        seed=3,
    ),
    "The collapse into few words": Preset(
        "In a crowd with no feedback, popular words come to name everything.",
        dict(rule="unsupervised", n_agents=100, n_objects=16, n_words=8, resolution=1000),
        ("rule", "n_agents", "n_words"),
        seed=3,
    ),
    "The exclusive speaker": Preset(
        "Speakers avoid words that already name something, and reach the optimum.",
        dict(rule="unsupervised", speaker="exclusive", n_objects=16, n_words=16, resolution=3000),
        ("speaker", "n_objects", "n_words"),
    ),
    "Lewis signalling": Preset(
        "Sender and receiver reinforce what works. With three objects, one game in ten gets stuck.",
        dict(rule="roth-erev", n_objects=3, max_episodes=200_000),
        ("n_objects", "n_words", "option.forgetting"),
    ),
    "The tipping point": Preset(
        "11% who never yield overturn a convention. With a Committed share of 0.09 they fail.",
        dict(
            rule="naming-game",
            n_agents=2000,
            n_words=2,
            lexicons="settled",
            committed=0.11,
            max_episodes=2_000_000,
        ),
        ("committed", "option.beta", "n_agents"),
        seed=4,
    ),
    "The tipping point at 25%": Preset(
        "Those who follow the majority that they remember yield to a quarter. "
        "Try a Committed share of 0.2.",
        dict(
            rule="best-response",
            n_agents=1000,
            n_words=2,
            lexicons="settled",
            committed=0.25,
            max_episodes=2_000_000,
        ),
        ("committed", "option.memory", "n_agents"),
        seed=5,
    ),
    "Talking in groups": Preset(
        "Nine meet at a time, and a committed tenth wins. With a Group size of 5 it fails.",
        dict(
            rule="naming-game",
            n_agents=1000,
            n_words=2,
            group_size=9,
            lexicons="settled",
            committed=0.105,
            max_episodes=300_000,
        ),
        ("group_size", "committed", "n_agents"),
    ),
    "The name game in the laboratory": Preset(
        "Each round, pairs name a face at once. The rule was fitted to these people's games. "
        "One group is one draw: try other seeds, and a ring.",
        dict(
            rule="recency",
            n_agents=24,
            n_words=16,  # so that about as many names match at first as among people
            exchange="simultaneous",
            scheduler="rounds",
            log_episodes=True,
            max_episodes=360,
        ),
        ("topology", "n_agents", "rule"),
    ),
    "Generations under selection": Preset(
        "Each episode is a generation. Children learn from those who are understood best.",
        dict(
            rule="observational",
            speaker="matching",
            hearer="matching",
            n_agents=100,
            n_objects=5,
            n_words=5,
            turnover=100,
            replaced="all",
            lessons=5,
            lesson_topics="each",
            selection="payoff",
            learning_age=0,
            max_episodes=500,
        ),
        ("selection", "lessons", "n_agents"),
        seed=3,
    ),
    "A language gains structure": Preset(
        "Each episode is a child who hears 14 words. A random language becomes a regular one.",
        dict(
            rule="components",
            lexicons="random",
            turnover=1,
            replaced="oldest",
            lessons=14,
            learning_age=0,
            max_episodes=40,
        ),
        ("lessons",),
    ),
    "Annealing on a lattice": Preset(
        "With no feedback at all, agents who cool slowly find one lexicon for everybody.",
        dict(rule="annealed", topology="lattice", n_agents=100, n_objects=16),
        ("option.cooling", "n_agents", "n_objects"),
        seed=5,
    ),
}
