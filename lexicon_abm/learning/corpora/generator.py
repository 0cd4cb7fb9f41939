"""Made-up child-directed speech with a known lexicon."""

import itertools
from collections.abc import Iterator
from random import Random

from lexicon_abm._utils.checks import checked_number
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.progress import progress_bar
from lexicon_abm.learning.corpora.corpus import Corpus, Tokens

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvwz" for vowel in "aeiou"]
_N_DETERMINERS = 3
_N_ASSOCIATES = 2  # words that go with an object without naming it, such as its sound

# Probabilities, for each utterance.
_P_NEW_SCENE = 0.1  # a scene is the set of objects in view
_P_NEW_TOPIC = 0.3  # the topic is the one of them that is talked about
_P_ASSOCIATE = 0.25
_P_NAME = 0.4

# Probabilities, for an utterance that has a name.
_P_INFLECTED = 0.15
_P_SYNONYM = 0.15
_P_DETERMINER = 0.6
_P_FINAL = 0.6  # that the name is put last, rather than at a random position


def _cumulative_zipf(n: int) -> list[float]:
    return list(itertools.accumulate(1 / rank for rank in range(1, n + 1)))


class _Language:
    def __init__(self, n_words: int, n_objects: int, rng: Random) -> None:
        forms: dict[str, None] = {}
        while len(forms) < n_words - n_objects:  # each object's inflected name is derived
            forms["".join(rng.choices(_SYLLABLES, k=rng.randint(2, 4)))] = None
        unused = iter(forms)
        self.rng = rng
        self.names, self.synonyms = (list(itertools.islice(unused, n_objects)) for _ in range(2))
        self.associates = [list(itertools.islice(unused, _N_ASSOCIATES)) for _ in range(n_objects)]
        self.determiners = list(itertools.islice(unused, _N_DETERMINERS))
        self.others = list(unused)
        self.other_weights = _cumulative_zipf(len(self.others))

    def forms_for(self, obj: int) -> tuple[str, str, str]:
        return self.names[obj], self.names[obj] + "s", self.synonyms[obj]

    def utterance(self, topic: int, referent: int | None) -> list[str]:
        rng = self.rng
        words = rng.choices(self.others, cum_weights=self.other_weights, k=rng.randint(1, 6))
        if rng.random() < _P_ASSOCIATE:
            words.insert(rng.randint(0, len(words)), rng.choice(self.associates[topic]))
        if rng.random() < _P_DETERMINER / 4:  # as before a noun whose object is never labelled
            words.insert(rng.randrange(len(words)), rng.choice(self.determiners))
        if referent is not None:
            weights = (1 - _P_INFLECTED - _P_SYNONYM, _P_INFLECTED, _P_SYNONYM)
            determiner = rng.choice(self.determiners)  # drawn either way, as released seeds require
            phrase = [determiner] if rng.random() < _P_DETERMINER else []
            place = len(words) if rng.random() < _P_FINAL else rng.randint(0, len(words))
            words[place:place] = phrase + rng.choices(self.forms_for(referent), weights)
        return words


def generate_corpus(
    n_situations: int = 2000,
    *,
    n_words: int = 600,
    n_objects: int = 40,
    in_view: int = 4,
    absent: float = 0.1,
    seed: int = 0,
) -> tuple[Corpus, set[tuple[str, str]]]:
    """Generate a synthetic corpus, and return it with the gold pairs that occur in it.

    Objects and function words follow Zipf's law. Scenes and topics last for a while, so words come
    in bursts. An object has a name, an inflected form and a synonym, which tend to come last and
    after a determiner, and two other words that go with it.

    Args:
        n_situations: The number of utterances.
        n_words: The size of the vocabulary. Rare words may not occur.
        n_objects: The number of objects. Rare ones may not occur.
        in_view: The objects in a scene, on average.
        absent: The share of names that are drawn without regard to what is in view.
        seed: The same seed gives the same corpus.
    """
    n_situations = checked_number("n_situations", n_situations, int, 1, 10**7)
    n_words = checked_number("n_words", n_words, int, 1, 10**6)
    n_objects = checked_number("n_objects", n_objects, int, 1)
    in_view = checked_number("in_view", in_view, int, 1, n_objects)
    absent = checked_number("absent", absent, float, 0, 1)
    needed = (3 + _N_ASSOCIATES) * n_objects + _N_DETERMINERS
    if n_words <= needed:
        raise LexiconError(f"{n_objects} objects need over {needed} words: raise `n_words`.")
    rng = Random(checked_number("seed", seed, int, 0))
    language, object_weights = _Language(n_words, n_objects, rng), _cumulative_zipf(n_objects)
    scenes: list[list[str]] = []

    def some_objects(count: int) -> list[int]:
        return list(
            dict.fromkeys(rng.choices(range(n_objects), cum_weights=object_weights, k=count))
        )

    def utterances() -> Iterator[list[str]]:
        with progress_bar(n_situations, "utterance", shown=True) as bar:
            for situation in range(n_situations):
                is_new = situation == 0 or rng.random() < _P_NEW_SCENE
                if is_new:
                    scene = some_objects(rng.randint(1, 2 * in_view - 1))
                    labels = [f"object{obj}" for obj in scene]
                if is_new or rng.random() < _P_NEW_TOPIC:
                    topic = rng.choice(scene)
                referent = some_objects(1)[0] if rng.random() < absent else topic
                scenes.append(labels)
                yield language.utterance(topic, referent if rng.random() < _P_NAME else None)
                bar.update()

    corpus = Corpus(Tokens.of(utterances()), Tokens.of(scenes))
    said, seen = set(corpus.words.names), set(corpus.objects.names)
    pairs = ((word, f"object{obj}") for obj in range(n_objects) for word in language.forms_for(obj))
    return corpus, {(word, obj) for word, obj in pairs if word in said and obj in seen}
