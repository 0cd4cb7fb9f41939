"""A study's summary as the data of its chart."""

import math
from typing import Any

import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import to_hex
from matplotlib.ticker import MaxNLocator

from lexicon_abm._utils.plurals import counted
from lexicon_abm.app.charts import Data
from lexicon_abm.app.study_run import OUTCOMES, StudyRun
from lexicon_abm.measures import SHARE, range_of
from lexicon_abm.plots.style import FILLS, PALE

_SHADES = colormaps["viridis"]
_CROSSED = {"text": "some runs cut off or missing", "mark": "✕", "colour": "black"}
_INCOMPLETE = {
    "unfinished": "cut off before the ending",
    "failed": "failed",
    "missing": "not played yet",
}


def in_words(measure: str) -> str:
    return OUTCOMES.get(measure, measure.replace("_", " "))


def estimates(summary: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Each point's `value`, `low` and `high`."""
    columns = summary.reindex(columns=[measure, f"{measure}_low", f"{measure}_high"])
    return columns.astype(float).set_axis(["value", "low", "high"], axis="columns")


def _format(number: float) -> str:
    if not math.isfinite(number):
        return "unbounded"
    return f"{number:,.0f}" if abs(number) >= 1000 else f"{number:.3g}"


def _format_rounded(number: float) -> str:
    return _format(round(number, 3) + 0.0)  # and not -0


def _lacks_values(counts: Any, measure: str) -> bool:
    return bool(counts.get(f"{measure}_n", math.inf) < counts["runs"])


def _tooltip_lines(measure: str, counts: Any, value: float, low: float, high: float) -> list[str]:
    lines = [f"{in_words(measure)}: not known"]
    if math.isfinite(value):
        interval = f"95% interval: {_format(round(low, 9) + 0.0)} to {_format(high)}"
        if not (math.isfinite(low) or math.isfinite(high)):
            interval = "too few runs for an interval"
        elif low == high:  # which would pass for certainty
            interval = "the same in every run, so there is no interval"
        lines = [f"{in_words(measure)}: {_format(value)}", interval]
    runs = [f"{counted(counts['runs'], 'run')} played"]
    if _lacks_values(counts, measure):
        runs.append(f"{counts[f'{measure}_n']:,} with a value")
    runs += [f"{counts[name]:,} {words}" for name, words in _INCOMPLETE.items() if counts[name]]
    return [*lines, ", ".join(runs)]


def _points(run: StudyRun, summary: pd.DataFrame, measure: str) -> list[Data]:
    """The data of each point that has any run. What is not known is None."""
    points = []
    rows = zip(summary.to_dict("records"), estimates(summary, measure).to_numpy(), strict=True)
    for number, (counts, figures) in enumerate(rows):
        if counts["runs"] or counts["failed"]:
            value, low, high = (float(one) if math.isfinite(one) else None for one in figures)
            column, row, *_ = *run.points[number], 0
            crossed = any(counts[name] for name in _INCOMPLETE) or _lacks_values(counts, measure)
            points.append(
                {"number": number, "column": column, "row": row}
                | {"value": value, "low": low, "high": high, "crossed": crossed}
                | {"tip": [run.name(number), *_tooltip_lines(measure, counts, *figures)]}
            )
    return points


def _is_a_share(points: list[Data], measure: str) -> bool:
    """A payoff is one only while there are no costs and no table of utilities."""
    return range_of(measure) == SHARE and all(0 <= (one["value"] or 0) <= 1 for one in points)


def _shade(points: list[Data], measure: str) -> list[Data]:
    """Give each point its colour and label, and return the key to the colours."""
    values = [point["value"] for point in points if point["value"] is not None]
    ends = SHARE if _is_a_share(points, measure) or not values else (min(values), max(values))
    ticks = MaxNLocator(5).tick_values(*ends) if ends[0] < ends[1] else ends[:1]

    def share(value: float) -> float:
        return float((value - ticks[0]) / ((ticks[-1] - ticks[0]) or 1))

    for point in points:
        value, bounds = point["value"], (point["low"], point["high"])
        point |= {"colour": PALE, "ink": "black", "label": "?"}
        if value is not None:
            point |= {"colour": to_hex(_SHADES(share(value))), "label": _format_rounded(value)}
            point |= {"ink": "black" if share(value) > 0.6 else "white"}
            if None not in bounds and bounds[0] < bounds[1]:
                point["interval"] = " to ".join(map(_format_rounded, bounds))
    return [
        {"text": _format(tick), "mark": "■", "colour": to_hex(_SHADES(share(tick)))}
        for tick in reversed(ticks)
    ]


def study_frame(run: StudyRun, measure: str, *, as_map: bool) -> Data:
    """The chart of a measure: a heat map over two settings, or else points with intervals."""
    across, *others = run.axes
    points = [] if run.summary is None else _points(run, run.summary, measure)
    rows = others[0].texts if others else [""]
    frame = {"points": points, "columns": across.texts, "rows": rows}
    if as_map:
        key = [{"text": in_words(measure)}, *_shade(points, measure)]
        frame |= {"titles": [across.label, others[0].label]}
    else:
        colours = [FILLS[row % len(FILLS)] for row in range(len(rows))]
        key = [{"text": axis.label} for axis in others]
        key += [
            {"text": text, "mark": "●■▲◆"[row // len(FILLS) % 4], "colour": colours[row]}
            for row, text in enumerate(rows if others else [])
        ]
        key.append({"text": "95% interval", "mark": "┃", "colour": "black"})
        frame |= {"titles": [across.label, in_words(measure)], "colours": colours}
        frame |= {"ends": list(SHARE) if _is_a_share(points, measure) else []}
        frame |= {"places": across.values if across.is_numeric else []}
    return frame | {"key": [*key, _CROSSED] if any(one["crossed"] for one in points) else key}
