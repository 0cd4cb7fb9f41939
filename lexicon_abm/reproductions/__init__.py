"""Reproductions of published results. To add one, write a file here and list it below."""

from typing import TYPE_CHECKING

from lexicon_abm._utils.catalog import Catalog

if TYPE_CHECKING:
    from lexicon_abm.reproductions.bench import Reproduction

REPRODUCTIONS: "Catalog[Reproduction]" = Catalog(
    "result",
    __name__,
    {
        "figure-1": "figure_1:REPRODUCTION",
        "figure-2": "figure_2:REPRODUCTION",
        "figure-3": "figure_3:REPRODUCTION",
        "claims": "claims:REPRODUCTION",
        "open-problem": "open_problem:REPRODUCTION",
        "naming-game": "naming_game:REPRODUCTION",
        "committed-minority": "committed_minority:REPRODUCTION",
        "negotiation": "negotiation:REPRODUCTION",
        "tipping-point": "committed_minority:TIPPING_POINT",
        "partial-pooling": "partial_pooling:REPRODUCTION",
        "three-ways": "generations:THREE_WAYS",
        "obverter": "generations:OBVERTER",
        "three-regimes": "structure:THREE_REGIMES",
        "bottleneck": "structure:BOTTLENECK",
        "community-structure": "structure:COMMUNITIES",
        "color-names": "color_names:COLOR_NAMES",
        "color-populations": "color_names:COLOR_POPULATIONS",
        "on-networks": "on_networks:ON_NETWORKS",
        "field-map": "on_networks:FIELD_MAP",
        "populations": "populations:REPRODUCTION",
        "word-learning": "word_learning:REPRODUCTION",
        "people": "people:LEARNERS",
        "yu-smith": "people:YU_AND_SMITH",
        "choices": "choices:REPRODUCTION",
        "name-games": "people_in_games:NAME_GAMES",
        "who-tips": "people_in_games:WHO_TIPS",
        "speaker-and-hearer": "people_in_games:SPEAKER_AND_HEARER",
    },
)
