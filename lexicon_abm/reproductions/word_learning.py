"""Kievit-Kylar, Kachergis and Jones: Table 1 and the figures, on the Rollins corpus."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lexicon_abm import plots
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.progress import progress_bar
from lexicon_abm.learning.corpora import rollins
from lexicon_abm.learning.corpora.corpus import Corpus
from lexicon_abm.learning.learner import Learned
from lexicon_abm.learning.learners import DEFAULT_LEARNER, LEARNERS
from lexicon_abm.learning.scoring import Gold, Scores, evaluate, precision_recall
from lexicon_abm.learning.spaces import Space
from lexicon_abm.learning.tuning import Tuned, pair_table, tune
from lexicon_abm.plots.style import panels
from lexicon_abm.reproductions.bench import Comparison, Reproduction, Result, Runner

HYBRID, PREDICATED = "hybrid, tuned", "{}, predication tuned"
IN_THE_PAPER = ("cooc", "pmi", "beagle", "esa", "fdtri", "hal", "lsa", "isa", "kachergis")


def _row(tuned: Tuned) -> dict[str, float | None]:
    return tuned.scores._asdict() | {
        "cv_matches": tuned.cv_matches,
        "cv_f_gold_words": tuned.cv_f_gold_words,
    }


def _learn_all(
    corpus: Corpus, gold: Gold, runner: Runner
) -> tuple[dict[str, Learned], pd.DataFrame]:
    learned, rows, hybrids = {}, {}, []
    with progress_bar(len(list(LEARNERS)) + runner.samples, "learner", shown=True) as bar:
        for name in LEARNERS:
            learner = LEARNERS[name]()
            learned[name] = learner.learn(corpus, runner.seed)
            rows[name] = evaluate(learned[name], gold)._asdict()
            if isinstance(learner, Space):
                rows[PREDICATED.format(name)] = _row(tune(learner, corpus, gold, seed=runner.seed))
            bar.update()
        for seed in range(runner.seed, runner.seed + runner.samples):
            hybrids.append(
                tune(LEARNERS["beagle"](), corpus, gold, first=LEARNERS["cooc"](), seed=seed)
            )
            bar.update()
    learned[HYBRID] = hybrids[0].learned
    rows[HYBRID] = pd.DataFrame(map(_row, hybrids), dtype=float).mean().to_dict()
    return learned, pd.DataFrame.from_dict(rows, orient="index", dtype=float)


def _comparisons(table: pd.DataFrame, seeds: int, frank_scores: Scores) -> list[Comparison]:
    def f_scores(name: str) -> str:
        row = table.loc[name]
        return f"{row['f_gold_words']:.3f} on gold words, {row['f_all_words']:.3f} on all words"

    published = {
        HYBRID: ".83",
        PREDICATED.format("beagle"): ".55",
        "esa": ".54",
        "cooc": ".53",
    }
    hybrid = table.loc[HYBRID]
    gains = ", ".join(
        f"{name} {table['matches'][PREDICATED.format(name)] - table['matches'][name]:+.0f}"
        for name in LEARNERS
        if PREDICATED.format(name) in table.index
    )
    held_out = (
        f"{hybrid['cv_matches']:.1f} matches, F {hybrid['cv_f_gold_words']:.3f} on gold words"
    )
    return [
        *(
            Comparison(f"best F: {name}", value, f_scores(name))
            for name, value in published.items()
        ),
        Comparison("F: frank, on his own 34 pairs", ".54", f"{frank_scores.f:.3f} at its own cut"),
        Comparison(f"best F: {DEFAULT_LEARNER}, our default", "", f_scores(DEFAULT_LEARNER)),
        Comparison(
            f"matches: {HYBRID}", "30", f"{hybrid['matches']:.1f}, the mean of {seeds} seeds"
        ),
        Comparison("the hybrid, cross-validated", "not reported", held_out),
        Comparison("matches gained by tuned predication", "a gain for every space", gains),
        Comparison(
            "Figure 5's cells",
            "8 to 30 matches",
            "not reproduced: its variants E, F and Gold are undefined, so ours has our learners",
        ),
    ]


def _tall_panels(columns: int) -> tuple[Figure, list[Axes]]:
    figure, axes = panels(1, columns)
    figure.set_figheight(7)
    return figure, axes


def _figures(learned: dict[str, Learned], gold: Gold) -> dict[str, Figure]:
    figures = {}
    figures["confusion"], axes = _tall_panels(4)
    cut = (
        precision_recall(learned[HYBRID], gold, gold_words_only=True)
        .nlargest(1, "f")["score"]
        .item()
    )
    shown = (
        ("cooc", "winners", None),
        ("beagle", "winners", None),
        ("beagle", "graded", None),
        (HYBRID, "thresholded", cut),
    )
    for ax, (name, style, threshold) in zip(axes, shown, strict=True):
        plots.plot_confusion(learned[name], gold, style, threshold=threshold, ax=ax).set_title(
            f"{name}: {style}"
        )
    figures["words"], (ax,) = _tall_panels(1)
    plots.plot_word_grid(learned, gold, ax=ax)
    figures["networks"], axes = _tall_panels(3)
    for ax, name in zip(axes, ("beagle", HYBRID, DEFAULT_LEARNER), strict=True):
        plots.plot_word_network(learned[name], gold, ax=ax).set_title(
            f"{name}; dashed links are wrong"
        )
    figures["hybrids"], (ax,) = panels(1, 1)
    pairs = pair_table({name: learned[name] for name in IN_THE_PAPER}, gold)
    plots.plot_hybrids(pairs, ax=ax).set_title("Matches, tuned on the gold")
    return figures


def run(runner: Runner) -> Result:
    if runner.cluster is not None or runner.jobs not in (None, 1):
        raise LexiconError(
            "This result is computed in one process: leave out `jobs` and `cluster`."
        )
    corpus, gold = rollins.load_rollins()
    learned, table = _learn_all(corpus, gold, runner)
    figure, axes = panels(1, 2, sharey=True)
    for ax, title in zip(axes, ("ranking the gold words only", "ranking all words"), strict=True):
        plots.plot_precision_recall(learned, gold, gold_words_only=ax is axes[0], ax=ax).set_title(
            title
        )
    axes[0].legend().remove()
    data = table.rename_axis("learner").reset_index()
    frank_scores = evaluate(learned["frank"], rollins.gold_of("frank", gold))
    comparisons = _comparisons(table, runner.samples, frank_scores)
    return Result(figure, data, comparisons, _figures(learned, gold))


REPRODUCTION = Reproduction("Kievit-Kylar et al.: words from child-directed speech", 10, run)
