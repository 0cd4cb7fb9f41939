"""The word-learning page's value: its fields, and the run that it means."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from lexicon_abm._io.file_errors import FileError, file_error
from lexicon_abm._utils.catalog import spell
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.app.fields import (
    Field,
    Value,
    file_field,
    noting_warnings,
    with_entry,
    with_seed,
)
from lexicon_abm.app.word_run import WordRun
from lexicon_abm.learning.corpora import rollins
from lexicon_abm.learning.corpora.corpus import Corpus
from lexicon_abm.learning.corpora.corpus_files import read_corpus
from lexicon_abm.learning.corpora.generator import generate_corpus
from lexicon_abm.learning.corpora.gold_files import read_gold
from lexicon_abm.learning.learner import Learner
from lexicon_abm.learning.learners import DEFAULT_LEARNER, LEARNERS
from lexicon_abm.learning.model import WordLearningModel
from lexicon_abm.learning.scoring import Gold

_STORIES = {
    "generated": "Made-up speech with function words, absent objects and a known lexicon.",
    "rollins": rollins.ROLLINS.credit,
}
_UPLOADED = "your corpus"
_LAYOUT = {
    "columns": "Columns",
    "gold_columns": "The gold's columns",
    "speakers": "CHAT speakers",
    "objects_tier": "CHAT tier of objects",
}
_FILES = {
    "file": "Your corpus: a table with utterance, objects; text; or CHAT",
    "gold_file": "A gold lexicon: word, object",
    "objects_file": "Its objects, if in a second file",
}
_OF_A_FILE = {
    "file": ("columns", "speakers", "objects_tier", "objects_file"),
    "gold_file": ("gold_columns",),
    "objects_file": (),
}
_SEED = "0"  # as in `lexicon-abm learn`
_MAX_SCORES = 10_000_000


def _uploaded_corpus(value: Value) -> tuple[Corpus, str]:
    second = value.get("objects_file")
    with second.on_disk() if second else nullcontext() as objects, value["file"].reading() as read:
        path, said = read
        of_chat = {name: value.get(name) for name in ("speakers", "objects_tier")}
        corpus = read_corpus(path, objects, columns=value.get("columns"), **of_chat)
    return corpus, second.renamed(said[0]) if second else said[0]


def _uploaded_gold(value: Value, corpus: Corpus) -> tuple[Gold, str]:
    upload = value["gold_file"]
    try:
        with upload.reading() as (path, said):
            gold = read_gold(path, columns=value.get("gold_columns"), corpus=corpus)
    except LexiconError as error:
        error.args = (str(error).replace("`columns`", "`gold_columns`"),)
        error.settings = ["gold_columns" if one == "columns" else one for one in error.settings]
        if isinstance(error, FileError):
            error.answers = [one._replace(setting="gold_columns") for one in error.answers]
        raise
    words, objects = set(corpus.words.names), set(corpus.objects.names)
    if not any(word in words and obj in objects for word, obj in gold):
        name = value["file"].name if "file" in value else f"the {value['corpus']} corpus"
        mend = "choose a corpus and a gold lexicon that belong together, or remove one"
        raise file_error(
            Path(upload.name), None, f"it has no word and object that are both in {name}: {mend}"
        )
    return gold, said[0]


class WordForm:
    labels: Mapping[str, str] = (
        _LAYOUT
        | {"objects_file": _FILES["objects_file"]}
        | {
            "corpus": "Corpus",
            "gold": "Gold",
            "learner": "Learner",
            "rng": "Seed",
        }
    )

    def __init__(self, learners: Mapping[str, Learner]) -> None:
        self.first: Value = {"corpus": "generated", "learner": DEFAULT_LEARNER, "rng": _SEED}
        self.typed_names = [name for name in self.labels if name not in (*_FILES, *_LAYOUT)]
        self.of_a_file: Mapping[str, Sequence[str]] = _OF_A_FILE
        self._learners = learners
        self._choices = {
            "corpus": list(_STORIES),
            "gold": list(rollins.GOLDS),
            "learner": list(dict.fromkeys([*LEARNERS, *learners])),
        }

    def edited(self, value: Value, name: str, entry: Any) -> Value:
        if (name, entry) == ("corpus", _UPLOADED):
            return value
        if name == "corpus" or (name, entry) == ("file", ""):  # what went with it goes too
            value = {key: held for key, held in value.items() if key in self.first}
        return with_entry(value, name, entry)

    def _chosen(self, name: str, value: Value) -> str:
        choices = self._choices[name]
        text: str = value.get(name) or self.first.get(name) or choices[0]
        return text if text in choices else spell(f"`{name}`", text, choices)

    def _published(self, value: Value) -> tuple[Corpus, Gold | None, str]:
        if self._chosen("corpus", value) == "rollins":
            gold = self._chosen("gold", value)
            return *rollins.load_rollins(gold), f"load_rollins({gold!r})"
        seed = int(value["rng"])
        return *generate_corpus(seed=seed), f"generate_corpus(seed={seed})"

    def start(self, value: Value) -> WordRun:
        value, name = with_seed({"corpus": "generated", **value}), self._chosen("learner", value)
        learner = self._learners.get(name, name)
        summaries, gold, source = {}, None, ""
        with noting_warnings(value) as notes:
            if "file" in value:
                corpus, summaries["file"] = _uploaded_corpus(value)
            else:
                corpus, gold, source = self._published(value)
            if "gold_file" in value:
                gold, summaries["gold_file"] = _uploaded_gold(value, corpus)
            if len(corpus.words) * len(corpus.objects) > _MAX_SCORES:
                raise LexiconError(
                    f"The browser takes up to {_MAX_SCORES:,} words x objects: use lexicon-abm "
                    "learn."
                )
            model = WordLearningModel(corpus, gold, learner, rng=int(value["rng"]))
        if any(file not in value and value.keys() & set(said) for file, said in _OF_A_FILE.items()):
            notes.append("What you have said of a file's layout waits for that file.")
        return WordRun(model, learner, source, value, notes, summaries)

    def _select(self, name: str, value: Value) -> Field:
        choices = self._choices[name]
        chosen = value.get(name) or self.first.get(name) or choices[0]
        return Field(name, self.labels[name], "select", chosen, choices=choices)

    def fields(self, value: Value, run: WordRun | None, named: Collection[str] = ()) -> list[Field]:
        corpus = self._select("corpus", value)
        summaries = run.summaries if run and run.value == value else {}
        if "file" in value:
            corpus = corpus._replace(text=_UPLOADED, choices=[_UPLOADED, *corpus.choices])
        has_two_golds = corpus.text == "rollins" and "gold_file" not in value
        layout = [Field(n, label, text=value.get(n, ""), wide=True) for n, label in _LAYOUT.items()]
        layout.append(file_field("objects_file", _FILES["objects_file"], value))
        return [
            corpus._replace(note=_STORIES.get(corpus.text, ""), wide=True),
            self._select("learner", value),
            Field("rng", "Seed", text=value.get("rng", "")),
            *([self._select("gold", value)] if has_two_golds else []),
            file_field("file", _FILES["file"], value, summaries.get("file", "")),
            file_field("gold_file", _FILES["gold_file"], value, summaries.get("gold_file", "")),
            *(field._replace(section="How your files are laid out") for field in layout),
        ]
