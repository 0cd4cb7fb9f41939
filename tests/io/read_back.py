"""What each reader gives, as plain values that are easy to write down."""

import re

import pytest

from lexicon_abm import FileError, read_contacts, read_games, read_network
from lexicon_abm.learning import read_corpus, read_experiment, read_gold


def contacts(path, **options):
    table = read_contacts(path, **options)
    arrow = ">" if "speaker" in table else "-"
    return [f"{time} {i}{arrow}{j}" for time, i, j in table.itertuples(index=False)]


def network(path, **options):
    """Each edge's weight, and each isolated node with none."""
    graph = read_network(path, **options)
    arrow, order = (">", list) if graph.is_directed() else ("-", sorted)
    edges = {arrow.join(order(ends)): weight for *ends, weight in graph.edges(data="weight")}
    return edges | {node: None for node, degree in graph.degree if not degree}


def _situations(corpus):
    sides = (
        [" ".join(side.names[token] for token in ids) for ids in side.by_situation()]
        for side in (corpus.words, corpus.objects)
    )
    return [f"{said}: {seen}" for said, seen in zip(*sides, strict=True)]


def corpus(path, **options):
    return _situations(read_corpus(path, **options))


def gold(path, **options):
    return sorted(f"{word}: {obj}" for word, obj in read_gold(path, **options))


def experiment(path, **options):
    """For each condition, its trials and then its items."""
    return [
        _situations(one.training)
        + [f"{i.word}? {i.answer} of {'/'.join(i.offered)} {i.accuracy}" for i in one.items]
        for one in read_experiment(path, **options).conditions
    ]


def advice_in(error):
    return re.findall(r'`columns` "([^"]*)"', str(error))


def chat(path, **options):
    return corpus(path, objects_tier="xobj", **options)


def games(path, **options):
    log = read_games(path, **options).log
    if "reply" in log:
        return [f"{r.speaker}-{r.hearer} {r.word}-{r.reply}" for r in log.itertuples()]
    return [
        f"{r.speaker}>{r.hearer} {r.word}: {r.guess} for {r.topic} of {'/'.join(r.context)}"
        for r in log.itertuples()
    ]


def answers_to(read, *source):
    """What is read under each answer that the reader's question offers for `columns`."""
    with pytest.raises(FileError) as raised:
        read(*source)
    offered = [one.value for one in raised.value.answers if one.value and one.setting == "columns"]
    assert all(value in advice_in(raised.value) for value in offered)
    readings = dict.fromkeys(offered, "a further question")
    for value in offered:
        try:
            readings[value] = read(*source, columns=value)
        except FileError as error:
            if not error.answers:
                raise
    return readings
