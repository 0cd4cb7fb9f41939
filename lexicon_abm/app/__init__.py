"""The browser app and its panels, which also work in Mesa's `SolaraViz`. Needs the extra `viz`.

Terms that these modules share:

- A page's *value* maps the name of each of its fields to what was typed or uploaded there.
- A *form* (`*_form.py`) lists a page's fields, and turns its value into a run.
- A *player* (`player.py`) holds that run, and plays it in a thread.
- A *frame* is the data that chart.vue needs to draw one chart once.
"""

from importlib.util import find_spec

from lexicon_abm._utils.errors import missing_extra

if not find_spec("solara"):
    raise ModuleNotFoundError(str(missing_extra("viz", "lexicon_abm.app")), name="solara")

from lexicon_abm.app.charts import figure_panel
from lexicon_abm.app.page import LexiconApp
from lexicon_abm.app.panels import AccuracyPanel, MatricesPanel, NetworkPanel, WordSharesPanel
from lexicon_abm.app.status import StatusLine
from lexicon_abm.app.word_panels import ConfusionPanel, LearningCurvePanel

__all__ = [
    "AccuracyPanel",
    "ConfusionPanel",
    "LearningCurvePanel",
    "LexiconApp",
    "MatricesPanel",
    "NetworkPanel",
    "StatusLine",
    "WordSharesPanel",
    "figure_panel",
]
