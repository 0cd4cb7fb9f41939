"""How often reinforcement fails to find a signalling system (Barrett 2006)."""

from lexicon_abm.experiments.intervals import mean_interval
from lexicon_abm.measures import SHARE
from lexicon_abm.measures.snapshot import Snapshot
from lexicon_abm.plots.style import GREY, PALETTE, panels
from lexicon_abm.reproductions.bench import Comparison, Reproduction, Result, Runner, estimate

PLAYS = 10**6
PUBLISHED = {2: 0.0, 3: 0.096, 4: 0.219, 8: 0.594}


def run(runner: Runner) -> Result:
    # A pair that takes turns plays two games, each agent the sender in one. Only one is scored.
    summary = runner.run_study(
        "signalling",
        model={"rule": "roth-erev", "max_episodes": 2 * PLAYS},
        vary={"n_objects": list(PUBLISHED)},
        measures=[first_game],
    )
    runs = runner.load_runs("signalling")
    # Pooling two objects costs 1 / N of accuracy, so a game is stuck below 1 - 1 / (2 N).
    is_stuck = (runs["first_game"] < 1 - 0.5 / runs["n_objects"]).groupby(runs["n_objects"])
    summary["stuck"], summary["stuck_se"] = is_stuck.mean().to_numpy(), is_stuck.sem().to_numpy()
    low, high = mean_interval(summary["stuck"], summary["stuck_se"], summary["runs"], SHARE)
    figure, (left, right) = panels(1, 2)
    left.plot(list(PUBLISHED), list(PUBLISHED.values()), "_", color=GREY, ms=18, label="published")
    left.errorbar(
        summary["n_objects"],
        summary["stuck"],
        [summary["stuck"] - low, high - summary["stuck"]],
        fmt="o",
        color=PALETTE[0],
        label="measured",
    )
    left.set(xlabel="N = H", ylabel="share of games stuck in partial pooling", xticks=[*PUBLISHED])
    left.legend()
    largest = runs.loc[runs["n_objects"] == 8, "first_game"]
    right.hist(largest, bins=48, range=(0.51, 1.01), color=PALETTE[0])
    right.set(xlabel="accuracy after a million plays", ylabel="games", title="N = H = 8")
    comparisons = [
        Comparison(f"games stuck at N = {n}", f"{share}", estimate(row.stuck, row.stuck_se, 3))
        for (n, share), row in zip(PUBLISHED.items(), summary.itertuples(), strict=True)
    ]
    return Result(figure, summary, comparisons)


def first_game(now: Snapshot) -> float:
    return float(now.intelligibility[0, 1])


REPRODUCTION = Reproduction("Barrett: partial pooling in Lewis signalling", 300, run)
