"""One pass of likelihood over both Centola sets, beside the same rules in plain Python; and fits.

python benchmarks/replay.py
"""

import json
import math
from collections import Counter, defaultdict, deque
from statistics import median

import numpy as np
from common import command, report, seconds

from lexicon_abm import load_games
from lexicon_abm._jit.compiling import compiling_at_once
from lexicon_abm.replay.rule_replay import RuleReplay
from lexicon_abm.rules import RECENCY

LAPSE = 0.1


class PlainBestResponse:
    def __init__(self):
        self.heard = deque(maxlen=12)

    def chance(self, name, known):
        if not self.heard:
            return 1 / (len(known) + 1)
        counts = Counter(self.heard)
        top = max(counts.values())
        best = [word for word, count in counts.items() if count == top]
        return (name in best) / len(best)

    def learn(self, said, heard):
        if heard:
            self.heard.append(heard)


class PlainRecency:
    options = RECENCY.options

    def __init__(self):
        self.met, self.echo, self.habit = Counter(), Counter(), Counter()

    def chance(self, name, known):
        options = self.options
        weights = {
            word: self.met[word] ** options["familiarity"]
            * (1 + self.echo[word]) ** options["conformity"]
            * math.exp(self.habit[word])
            for word in known
        }
        return weights.get(name, options["novelty"]) / (sum(weights.values()) + options["novelty"])

    def learn(self, said, heard):
        options = self.options
        gain = options["after_success" if said == heard else "after_failure"]
        for name, trace, kept, added in (
            (said, self.habit, options["habit_kept"], gain),
            (heard, self.echo, options["echo_kept"], 1),
        ):
            if name:
                for word in trace:
                    trace[word] *= kept
                trace[name] += added
                self.met[name] += 1


def turns_of(games):
    turns = []
    for row in games.log.itertuples():
        turns.append(((row.group, row.speaker), row.word, row.reply, row.speaker_scripted))
        turns.append(((row.group, row.hearer), row.reply, row.word, row.hearer_scripted))
    return turns


def in_plain_python(kind, turns):
    agents, names, losses = defaultdict(kind), defaultdict(set), []
    for who, said, heard, is_scripted in turns:
        agent, known = agents[who], names[who]
        if said and known and not is_scripted:
            chance = (1 - LAPSE) * agent.chance(said, known) + LAPSE / (len(known) + 1)
            losses.append(-math.log(chance))
        agent.learn(said, heard)
        known.update(filter(None, (said, heard)))
    return sum(losses) / len(losses)


def one_pass(rule, kind, both):
    replays = [RuleReplay(rule, {"lapse": LAPSE}, games) for games in both]
    turns = [turns_of(games) for games in both]

    def ours():
        return [-np.log(replay.likelihoods({}, 0)).mean() for replay in replays]

    def plain():
        return [in_plain_python(kind, own) for own in turns]

    np.testing.assert_allclose(ours(), plain())
    times = [(seconds(ours), seconds(plain)) for _ in range(15)]
    spent, baseline = (1000 * median(own) for own in zip(*times, strict=True))
    measured = f"{spent:.1f} ms, plain Python {baseline:.0f} ms: {spent / baseline:.3f}"
    report(f"one pass, {rule}", measured, "0.1", spent < baseline / 10)


def whole_fit(rule):
    printed = []
    flags = ("fit", "--games", "centola-2015", "--rule", rule, "--test", "centola-2018", "--json")
    spent = seconds(lambda: printed.append(json.loads(command(*flags))))
    measured = f"{spent:.0f} s: log_loss {printed[0]['log_loss']:.4f}"
    report(f"fit {rule} by likelihood, with imports", measured, "60 s", spent < 60)


if __name__ == "__main__":
    sets = [load_games("centola-2015"), load_games("centola-2018")]
    with compiling_at_once():
        one_pass("recency", PlainRecency, sets)
        one_pass("best-response", PlainBestResponse, sets)
    whole_fit("recency")
    whole_fit("best-response")
