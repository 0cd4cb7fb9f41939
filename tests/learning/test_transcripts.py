import pytest
from helpers import invoke

from lexicon_abm import LexiconError
from lexicon_abm.learning import read_corpus, read_transcript

CHAT = """@UTF8
@Begin
@Participants:\tCHI Target_Child, MOT Mother, FAT Father
*MOT:\tlook &-um the [/] the do:g !
%obj:\tdog
\tball
*CHI:\tgoggy [: doggy] .
%obj:\tdog
@Comment:\tfather comes in
*FAT:\tmore xxx
\tmilk ?
@End
"""


def situations(corpus):
    sides = (
        [" ".join(side.names[token] for token in ids) for ids in side.by_situation()]
        for side in (corpus.words, corpus.objects)
    )
    return list(zip(*sides, strict=True))


@pytest.fixture
def chat(tmp_path):
    (tmp_path / "play.cha").write_text(CHAT)
    return tmp_path / "play.cha"


def test_objects_from_a_tier(chat):
    adults = [("look um the the dog", "dog ball"), ("more milk", "")]
    assert situations(read_corpus(chat, objects_tier="%OBJ")) == adults
    assert situations(read_corpus(chat, columns="objects=obj")) == adults
    assert situations(read_corpus(chat, objects_tier="obj", speakers="chi")) == [("goggy", "dog")]
    printed = invoke("learn", "--corpus", chat, "--objects-tier", "obj", "--speakers", "MOT,CHI")
    assert "2 situations, 5 words, 2 objects" in printed.stdout


@pytest.mark.parametrize("lines", ["dog\ncup\n", "dog\nNA\ncup\n\n"])
def test_objects_from_a_file_for_all_utterances_or_those_heard(chat, lines):
    (objects := chat.with_name("objects.txt")).write_text(lines)
    assert situations(read_corpus(chat, objects)) == [
        ("look um the the dog", "dog"),
        ("more milk", "cup"),
    ]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (
            {},
            r"3 utterances \(MOT 1, CHI 1, FAT 1\) do not say what was in view.*have %obj",
        ),
        ({"objects_tier": "sit"}, "have no tier %sit"),
        ({"objects_tier": "obj", "speakers": ["MOM"]}, "did you mean 'mot'"),
    ],
)
def test_what_is_lacking_is_named(chat, options, cause):
    with pytest.raises(LexiconError, match=cause):
        read_corpus(chat, **options)


def test_eve(real_data):
    speakers = read_transcript(real_data / "childes" / "eve.cha")["speaker"].value_counts()
    assert speakers.to_dict() == {"MOT": 804, "CHI": 741, "COL": 30, "RIC": 13}


def test_a_tier_that_few_utterances_have_is_asked_about(real_data):
    eve = real_data / "childes/eve.cha"
    with pytest.raises(LexiconError, match="%act on only 5 of 847"):
        read_corpus(eve, objects_tier="act")
    with pytest.raises(LexiconError, match="no tier %sit among those heard"):
        read_corpus(eve, objects_tier="sit")
