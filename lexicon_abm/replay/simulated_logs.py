"""A log of the same meetings, with the choices of agents in place of people's."""

import numpy as np
import pandas as pd

from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.fitting.problem import Values
from lexicon_abm.game.state import NONE
from lexicon_abm.replay.episode_arrays import GUESS, Numbering
from lexicon_abm.replay.games import Games
from lexicon_abm.replay.log_columns import WORD_COLUMNS
from lexicon_abm.replay.rule_replay import RuleReplay


def _like(games: Games, log: pd.DataFrame) -> Games:
    words = "free" if games.batches[0].data.names_are_free else games.n_words
    is_told = words == "free" or "sizes" not in log
    labels = list(games.groups.columns[1:])
    return Games(log, labels, words if is_told else None, games.block, games.background)


def _word_names(games: Games, numbering: Numbering, n_words: int) -> list[str]:
    """By number, also for the words that nobody in the log said."""
    names = {number: name for name, number in numbering.words.items()}
    if "sizes" in games.log and all(name == str(number) for number, name in names.items()):
        return list(map(str, range(n_words)))
    spare = games.background.word_costs or (f"word{n}" for n in range(2 * n_words))
    unsaid = (name for name in map(str, spare) if name not in numbering.words)
    return [names.get(number) or next(unsaid) for number in range(n_words)]


def simulated_games(replay: RuleReplay, values: Values, seed: int) -> Games:
    games = replay.games
    if games.unrepeatable:
        raise LexiconError(f"These games cannot be simulated, since {games.unrepeatable}.")
    success, moves = replay.simulate(values, seed, runs=1)
    cells = np.empty(moves.shape, object)
    for batch in games.batches:
        populations = np.split(batch.rows, batch.data.starts[1:-1])
        for rows, numbering in zip(populations, batch.numberings, strict=True):
            words = _word_names(games, numbering, batch.sizes.n_words)
            objects = {number: name for name, number in numbering.objects.items()}
            cells[rows, :GUESS] = np.array([*words, ""], object)[
                moves[rows, :GUESS]
            ]  # NONE is last
            cells[rows, GUESS] = [objects.get(number, "") for number in moves[rows, GUESS]]
    columns = dict(zip([*WORD_COLUMNS, "guess"], cells.T, strict=True))
    log = games.log.assign(**{name: columns[name] for name in columns if name in games.log})
    log["success"] = success > 0
    if games.may_abstain:
        log["abstained"] = (moves[:, GUESS] == NONE) & (
            games.log["abstained"] | (games.log["guess"] != "")
        )
    return _like(games, log)


def with_groups(games: Games, count: int) -> Games:
    """So many groups, which take the log's in turn."""
    each = [rows for _, rows in games.log.groupby("group", sort=False)]
    copies = (each[number % len(each)].assign(group=str(number + 1)) for number in range(count))
    return _like(games, pd.concat(copies, ignore_index=True))
