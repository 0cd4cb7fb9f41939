"""`Games`: a checked log of episodes, and which of its choices and rows are scored."""

import hashlib
from collections.abc import Hashable, Mapping
from functools import cached_property
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from lexicon_abm._io.columns import Columns
from lexicon_abm._io.table_files import FileOrFrame, open_source
from lexicon_abm._io.text_files import tell
from lexicon_abm._utils.arrays import Bools, Int64s
from lexicon_abm._utils.checks import checked_number
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.replay.background import Background
from lexicon_abm.replay.episode_arrays import batches_of, names_in
from lexicon_abm.replay.log_columns import WORD_COLUMNS
from lexicon_abm.replay.logs import read_log
from lexicon_abm.replay.model_logs import sizes_of, tables_of, why_unrepeatable

_DEFAULT_BLOCK = 5  # rounds
_MAX_BLOCKS = 8  # later ones are in no cell
_OF_A_MODEL = {
    "similarity": "model.similarities",
    "utility": "model.utility",
    "word_costs": "dict(zip(model.word_labels, model.word_costs))",
}
_MIN_ROWS = 20  # of a cell


class Games:
    """A log of episodes, ready for rules to be scored on it. `read_games` makes one.

    A *group* is an independent population of players. `match_rmse` compares success rates in
    *cells*: a cell is one block of rounds in one group, or in one `condition` if the log has them.

    Attributes:
        log: The episodes, with every column filled in.
        groups: A group a row, with the columns that describe it.
        n_words: How many words were given; None where names are free or invented.
        may_abstain: Whether making no guess is one of a hearer's outcomes.
        unrepeatable: Why these games cannot be simulated, or None.
        block: The rounds in a cell of `match_rmse`.
        outcomes: For each row's speaker and hearer, how many alternatives the choice has; 0 if it
            is not scored.
    """

    def __init__(
        self,
        log: pd.DataFrame,
        labels: list[str],
        words: int | str | None,
        block: int | None,
        background: Background,
    ) -> None:
        self.log, self.background = log, background
        self.is_simultaneous = "reply" in log
        self.groups = log.drop_duplicates("group")[["group", *labels]].reset_index(drop=True)
        self.population_of_rows: Int64s = pd.factorize(log["group"])[0]
        if words is None and background.word_costs and "sizes" not in log:
            words = len(background.word_costs)
        self.n_words = self._given_words(words)
        self.may_abstain = not self.is_simultaneous and bool(log["abstained"].any())
        self.unrepeatable = why_unrepeatable(log)
        self.batches = batches_of(log, self.n_words, self.may_abstain)
        self._check_background()
        self.outcomes: Int64s = np.zeros((len(log), 2), np.int64)
        for batch in self.batches:
            self.outcomes[batch.rows] = batch.data.n_outcomes
        if not self.outcomes.any():
            raise LexiconError(
                "The log has no choice to score: all are missing, scripted or first."
            )
        self.block = (
            self._default_block() if block is None else checked_number("block", block, int, 1)
        )

    def _check_background(self) -> None:
        given = self.background.given
        if lacking := sorted(tables_of(self.log) - given):
            mends = (f"{name}={_OF_A_MODEL[name]}" for name in lacking)
            raise LexiconError(
                f"The log is of a model with `{'` and `'.join(lacking)}`, which it does not hold: "
                f"give read_games {', '.join(mends)}."
            )
        if (costs := self.background.word_costs) is not None and len(costs) != self.n_words:
            raise LexiconError(
                f"`word_costs` has {len(costs):,} words, and needs one cost for each word that "
                f"players were given: here {self.n_words or 'none'}."
            )
        if "utility" in given and self.is_simultaneous:
            raise LexiconError("`utility` rewards a guess, and in these games nobody guesses.")
        for batch in self.batches if given else ():
            for numbering in batch.numberings:  # which refuses a name that is lacking
                self.background.in_game(batch.sizes, numbering, ())

    def _given_words(self, words: int | str | None) -> int | None:
        if words == "free":
            return None
        if "sizes" in self.log:
            return self._words_of_models(words)
        if words is None and self.is_simultaneous:
            return None
        used = max(len(names_in(rows, WORD_COLUMNS)) for _, rows in self.log.groupby("group"))
        if words is None:
            return max(used, 1)
        if isinstance(words, str):
            raise LexiconError(f"`words` is how many were given, or free, not {words!r}.")
        if checked_number("words", words, int, 1, 10**6) < used:
            raise LexiconError(f"`words` is {words}, but one group has used {used} different ones.")
        return int(words)

    def _words_of_models(self, words: int | str | None) -> int | None:
        logged = [sizes for _, rows in self.log.groupby("sizes") if (sizes := sizes_of(rows))]
        for sizes in logged:
            if words not in (None, sizes.n_words):
                raise LexiconError(
                    f"`words` is {words!r}, but the log is of a model with {sizes}: leave it out."
                )
        given = [one.n_words for one in logged if one.n_words and not one.words_are_invented]
        return max(given, default=None)

    @cached_property
    def both_answered(self) -> Bools:
        """For each row, whether neither side's answer is missing."""
        log = self.log
        if self.is_simultaneous:
            return np.asarray((log["word"] != "") & (log["reply"] != ""))
        # With one object in view and no `abstained`, an empty guess is how a failure is written.
        is_failure = log["abstained"] if self.may_abstain else log["context"].map(len) == 1
        return np.asarray((log["word"] != "") & ((log["guess"] != "") | is_failure))

    def _cells_in(self, block: int) -> Int64s:
        blocks = (self.log["round"] - 1) // block
        counted = blocks[self.both_answered & (blocks < _MAX_BLOCKS)]
        keys = [self.log.get("condition", self.log["group"]), counted]
        large = counted[counted.groupby(keys).transform("size") >= _MIN_ROWS]
        cells = large.groupby(keys, sort=False).ngroup()
        return np.asarray(cells.reindex(self.log.index, fill_value=-1), np.int64)

    def _default_block(self) -> int:
        """Five rounds, or for small groups as many times five as it takes to fill a cell."""
        blocks = range(_DEFAULT_BLOCK, _MIN_ROWS + 1, _DEFAULT_BLOCK)
        return next((block for block in blocks if self._cells_in(block).max() >= 0), _DEFAULT_BLOCK)

    @cached_property
    def cells(self) -> Int64s:
        """Each row's cell of `match_rmse`, or -1."""
        return self._cells_in(self.block)

    @cached_property
    def digest(self) -> str:
        """A hash of the data, by which `compare` checks that fits are to the same."""
        played = self.log.drop(columns=self.groups.columns[1:]).to_csv()
        return hashlib.blake2b(
            repr((played, self.n_words, self.cells.tolist())).encode()
        ).hexdigest()

    def describe(self) -> str:
        words = "names are free" if self.n_words is None else f"{self.n_words:,} words are given"
        if self.batches[0].data.words_are_invented:
            words = "words are invented"
        if self.may_abstain:
            words += "; a hearer may abstain"
        return f"{'both name at once' if self.is_simultaneous else 'speaker and hearer'}; {words}"

    def counts_in_words(self) -> str:
        log = self.log
        n_meetings = len(log[["group", "episode"]].drop_duplicates())
        n_players = len(
            log.melt("group", ["speaker", "hearer"])[["group", "value"]].drop_duplicates()
        )
        populations = f"{len(self.groups):,} population{'s' * (len(self.groups) > 1)}"
        return f"{n_meetings:,} meetings of {n_players:,} players in {populations}"

    def __repr__(self) -> str:
        return f"<Games: {self.counts_in_words()}; {self.describe()}>"


def read_games(
    log: FileOrFrame,
    *,
    columns: Columns = None,
    words: int | str | None = None,
    block: int | None = None,
    similarity: Any = None,
    utility: Any = None,
    word_costs: Any = None,
    groups: Mapping[Hashable, Hashable] | None = None,
    graph: nx.Graph | None = None,
) -> Games:
    """People's games, or simulated ones, from a log with a row for each meeting or each player.

    A log by meeting has a row for each speaker and hearer, in playing order, and these columns:

    - `speaker`, `hearer`: the two players.
    - `word`: what the speaker said; empty for no answer.
    - `reply`: what the hearer said, where both name at once. Otherwise `guess`: the object that the
      hearer chose, empty for no answer. With one object, `success` will do.
    - `abstained`, optional: TRUE where the hearer chose to make no guess. That is a failure, and a
      choice that is scored. FALSE beside an empty guess is a missing answer, such as a time-out.
      The column is needed if `success` counts an empty guess among several objects as a failure.
    - `topic`, `context`: the object to name, and those in view as a list.
      Without `context` all of the group's topics are in view, and with neither there is one object.
    - `group`, optional: separate populations. Folds and intervals need several.
    - `round` or `episode`, optional. Without `round`, it is the number of episodes that the speaker
      has been in. Rows with one `episode` are one word said to several hearers.
    - `heard`, `heard_back`, optional: the word and the reply as they arrived. Two who name at once
      succeed if each hears what it said itself.
    - `success`, optional: the outcome, which is checked.
    - `speaker_scripted`, `hearer_scripted`, optional: TRUE for a confederate, who is not scored.
    - `condition`, optional: groups that `match_rmse` pools, as pairs have to be.
    - `sizes`, `unlogged`, `unrepeatable`, `tables`: a model writes these. The first gives its
      numbers of agents, objects and words. The second names what changed its agents outside the
      logged episodes, such as `turnover`, and such rows are refused. The third names what rules out
      `match_rmse`, such as `relinking`. The fourth names any arguments below that it needs.

    A log by player, as from oTree or Empirica, has a row for each player and round, in any order:

    - `player`, and `partner` (the other's id) or `pair` (the pair's number in the round).
    - `round`. With `partner` it may be left out, and the rows are then in playing order. So they
      are if rounds have ids in place of numbers, which needs `rounds=named`.
    - `word`: the player's own. Both name at once, and a column `reply` is checked.
    - `role`, if one speaks and the others guess: speaker, sender or director, and hearer, receiver
      or matcher. Other roles need `speaker_is=A`.
    - `group`, `condition`, `topic`, `context`, `guess`, `abstained` and `success` as above, in
      either player's row or in both; and `scripted` for a confederate.

    Rounds that were never played are left out. If a partner has no row, `unpaired=skip` leaves out
    the player's. Where both name at once, `unpaired=keep` plays it instead, and `unpaired=scripted`
    does so without scoring that partner.

    Any other column is refused until `columns` gives it a role, ignores it or keeps it. Words such
    as `na`, `null` and `-` need `no_answer=na`, or `no_answer=none` if they are real. If players
    seem to change their `group`, `players=per-group` says that one id in two groups is two people.

    Args:
        log: A CSV or Parquet file, or a DataFrame such as a model's `episode_log`.
        columns: What the headings do not say, as in "speaker=sender, ignore=time, keep=lab".
        words: How many words the players were given, or "free". A model's log says how many.
            In any other, names are by default free where both name at once, and otherwise there
            are as many as the most that any one group used.
        block: The rounds in a cell of `match_rmse`: five, or up to 20 if small groups need that.
        similarity: As the setting: a table or its file, with the log's names for the objects.
        utility: Likewise, or "similarity".
        word_costs: By the log's names, for all the words that players were given.
        groups: Each player's group within a population, for a rule that heeds groups.
        graph: The players' network, for a rule that heeds neighbours.

    Example:
        >>> import pandas as pd
        >>> from lexicon_abm import read_games
        >>> log = {"speaker": [1, 2], "hearer": [2, 1], "word": ["Al", "Bo"], "reply": ["Bo", "Bo"]}
        >>> read_games(pd.DataFrame(log))
        <Games: 2 meetings of 2 players in 1 population; both name at once; names are free>
    """
    source = open_source(log)
    table, labels, how = read_log(source, columns)
    games = Games(
        table, labels, words, block, Background.of(similarity, utility, word_costs, groups, graph)
    )
    tell(source.path, games.counts_in_words(), f"{how}; {games.describe()}")
    return games
