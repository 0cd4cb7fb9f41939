"""A file is read right, or the error gives the argument with which it is."""

# ruff: noqa: RUF001 (Greek and phonetic signs are meant)

import re
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest
from read_back import advice_in, chat, contacts, corpus, experiment, gold, network

from lexicon_abm import LexiconError, read_network
from lexicon_abm.learning import corpus_from_lists, read_transcript

FAULTS = Path(__file__).with_name("faults")
CHAT = "@UTF8\n@Begin\n@Participants:\tCHI Target_Child, MOT Mother\n{}\n@End\n"
GEXF = (
    '<gexf><graph defaultedgetype="undirected">{}<nodes><node id="a"/><node id="b"/></nodes><edges>'
    '<edge source="a" target="b"><attvalues>{}</attvalues></edge></edges></graph></gexf>'
)
DECLARED = (
    '<attributes class="{}" mode="{}"><attribute id="w" title="{}" type="float"/></attributes>'
)
CHANGING = GEXF.format(
    DECLARED.format("edge", "dynamic", "Weight"),
    '<attvalue for="w" value="2" start="1" end="2"/>'
    '<attvalue for="w" value="6" start="2" end="3"/>',
)
PAJEK = '*Vertices 3\n1 "a"\n2 "b"\n3 "c"\n'
TWO_NETWORKS = f"*Network old\n{PAJEK}*Edges\n1 2\n*Network new\n{PAJEK}*Edges\n2 3\n"
SPARSE = CHAT.format("*MOT:\ta dog .\n%xobj:\tdog\n*MOT:\thi .\n*MOT:\tbye .")
UNSORTED = ["80 4-1", "20 1-2", "60 3-4", "40 2-3", "100 1-2", "120 2-3"]


snap, sociopatterns = (partial(contacts, columns=f"format={n}") for n in ("snap", "sociopatterns"))


def undirected(path, **options):
    return network(path, directed=False, **options)


@pytest.fixture
def file(tmp_path):
    """A file of faults/ by its name, or one with this content after 'its name:'."""

    def file(source):
        name, colon, content = source.partition(":")
        if not colon:
            return FAULTS / name
        (tmp_path / name).write_text(content, encoding="utf-8")
        return tmp_path / name

    return file


CLEAR = [
    (
        contacts,
        "contacts_unknown_header.csv",
        ["10 ana-ben", "50 ben-cai", "90 ana-cai", "130 cai-dev"],
    ),
    (contacts, "c.csv:seconds;ts;ego;alter\n5;70;a;b\n9;80;b;c", ["70 a-b", "80 b-c"]),
    (
        contacts,
        "contacts_pandas_index.csv",
        ["20 ana-ben", "40 ben-cai", "60 ana-cai", "80 ana-ben"],
    ),
    (contacts, "c.csv:,contact_time,day,id1,id2\n0,0,1,71,80\n1,20,1,8,71", ["0 71-80", "20 8-71"]),
    (
        contacts,
        "contacts_konect.tsv",
        [
            f"{1300000000 + t} {p}"
            for t, p in [(300, "1-2"), (20, "1-2"), (100, "1-3"), (40, "2-3"), (500, "2-3")]
        ],
    ),
    (contacts, "out.mail:% asym positive\n2 1\t1\t9\n1 3\t1\t7\n", ["9 2>1", "7 1>3"]),
    (contacts, "contacts_dates.csv", ["1620119700 ana-ben", "1620128400 ben-cai"]),
    (contacts, "c.csv:t;i;j\n02.01.1970 00:01;a;b\n13.01.1970;a;c", ["86460 a-b", "1036800 a-c"]),
    (contacts, "c.csv:t,i,j\n1/2/70 1:00 PM,a,b\n1/13/70 0:00,a,c", ["133200 a-b", "1036800 a-c"]),
    (snap, "c.txt:a b 1970-01-01 00:02\nb c 1970-01-01 00:01", ["120 a-b", "60 b-c"]),
    (
        contacts,
        "c.csv:t,i,j\n1970-01-01T02:00+01:00,a,b\n1970-01-01T00:01Z,a,c",
        ["3600 a-b", "60 a-c"],
    ),
    (contacts, "c.csv:t,i,j\n2 Jan 1970,a,b\n3-Jan-1970,a,c", ["86400 a-b", "172800 a-c"]),
    (contacts, "c.csv:t,i,j\n10:00,a,b\n9:00:30,a,c", ["36000 a-b", "32430 a-c"]),
    (sociopatterns, "contacts_unsorted.txt", UNSORTED),
    (network, "e.txt:from to 3\nto the 5", {"from-to": 3, "the-to": 5}),
    (network, "e.txt:node1 node2\nv1 v2\nv2 v3", {"v1-v2": None, "v2-v3": None}),
    (network, "e.csv:0,1\n0,2", {"0-1": None, "0-2": None}),
    (contacts, "c.txt:t\ti\tj\tDateTime\n20\ta\tb\t13/06/2019 05:50", ["20 a-b"]),
    (network, 'e.txt:"Lee, A" "Bo, C"\n"Bo, C" Di', {"Bo, C-Lee, A": None, "Bo, C-Di": None}),
    (network, "e.csv:Room 1,Room #4,2\nRoom 1,hall,3", {"Room #4-Room 1": 2, "Room 1-hall": 3}),
    (
        snap,
        "snap.txt:1 2 977\n2 3 0\n3 1 4051\n1 2 9",
        ["977 1-2", "0 2-3", "4051 3-1", "9 1-2"],
    ),
    (contacts, "c.csv:recipient,sender,time,directed\nb,a,1,TRUE", ["1 a>b"]),
    (contacts, "c.csv:Type,hearer,t,speaker\nDirected,x,4,y", ["4 y>x"]),
    (network, "network_minutes.csv", {"a-b": None, "b-c": None}),
    (network, "e.csv:from;km;to\na;3,5;b", {"a-b": None}),
    (network, "network_unknown_header.csv", {"0-5": None, "0-2": None, "2-5": None}),
    (network, "e.csv:Callee,Caller,directed\n1,2,yes", {"2>1": None}),
    (network, "gexf_node_weight.gexf", {"a-b": None, "b-c": None}),
    (
        network,
        "e.gexf:"
        + GEXF.format(
            DECLARED.format("node", "static", "weight") + DECLARED.format("edge", "static", "km"),
            '<attvalue for="w" value="7"/>',
        ),
        {"a-b": None},
    ),
    (network, "gml_underscore.gml", {"0-1": None}),
    (
        network,
        "e.gml:graph [ _x 1 node [ id 0 ] node [ id 1 ] edge [ source 0 target 1 _y 2 value 3 ] ]",
        {"0-1": 3},
    ),
    (network, "snap.txt:# Nodes: 4 Edges: 1\n0\t2\n", {"0-2": None, "1": None, "3": None}),
    (network, "snap.txt:# Directed graph\n# Nodes: 3 Edges: 1\n3 1\n", {"3>1": None, "2": None}),
    (network, "e.txt:Who calls whom in May\n\na b 0,5\nb c 2", {"a-b": 0.5, "b-c": 2}),
    (network, "e.csv:a,b,3\nb,c,1", {"a-b": 3, "b-c": 1}),
    (network, "e.csv:source,target\n#dog,#cat", {"#cat-#dog": None}),
    (network, "e.txt:# from to weight\na b 3 # why", {"a-b": 3}),
    (
        experiment,
        "experiment_foil_columns.csv",
        [
            [
                "bosa manu: dog key",
                "colat tiv: hat cup",
                "bosa colat: dog hat",
                "manu tiv: key cup",
                "bosa? dog of dog/cup 0.9",
                "manu? key of key/hat 0.8",
            ]
        ],
    ),
    (
        experiment,
        "x.csv:words,objects,answer,foils\na b,x y z,,\nb,,y,z",
        [["a b: x y z", "b? y of y/z None"]],
    ),
    (
        experiment,
        "experiment_psychopy.csv",
        [["bosa manu: dog key", "bosa tiv: dog cup", "bosa? dog of dog/cup 1"]],
    ),
    (
        experiment,
        "x.csv:words,objects,loop.thisN,key.rt,date,\na b,a b,0,.4,May,\na,a,1,.6,May,\n,,,,May,",
        [["a b: a b", "a: a", "a? a of  None", "b? b of  None"]],
    ),
    (
        chat,
        "chat_marks.cha",
        ["a banana: banana", "the banana: banana", "banana please: banana", "nice banana: banana"],
    ),
    (
        chat,
        "t.cha:"
        + CHAT.format(
            "*MOT:\t∆my∆ ˈdo:g↓gy &=laughs ⌊3 ◉runs◉ ⌋3 &*CHI:mhm xxx (.) 0is www ⇗\n%xobj:\tdog"
        ),
        ["my doggy runs: dog"],
    ),
    (chat, "chat_retraced.cha", ["ball ball ball: ball", "see the duck look here: duck"]),
    (
        chat,
        "t.cha:"
        + CHAT.format("*MOT:\tno [x 2] <a cup> [/-] (be)cause goggy [: doggy] .\n%xobj:\tcup"),
        ["no no a cup cause goggy: cup"],
    ),
    (corpus, "corpus_childesr.csv", ["the ball: ball", ": ball", ": cup"]),
    (corpus, "c.csv:speaker_code,utterance,objects\nMOT,yyy a cup,cup", ["a cup: cup"]),
    (corpus, "c.csv:utterance,objects\nwww dot com,cup", ["www dot com: cup"]),
    (corpus, "c.csv:utterance,objects\nΣΚΥΛΟΣ σκύλος,σκύλος", ["σκυλος σκύλος: σκύλος"]),
    (network, "e.txt:# weight source target\n5 1 2\n7 2 3", {"1-2": 5, "2-3": 7}),
    (network, "e.txt:# Directed graph\n# target source\n1 2", {"2>1": None}),
    (network, "e.csv:source,target,directed\na,b,T", {"a>b": None}),
    (network, "e.csv:source,target,directed\na,b,1.0", {"a>b": None}),
    (network, "e.txt:a b 1.250\nb c 2.125", {"a-b": 1.25, "b-c": 2.125}),
    (contacts, "c.csv:t,i,j\n1600000000000000001,a,b", ["1600000000000000001 a-b"]),
    (contacts, "c.csv:t,i,j\n13/01/70,a,b\n01/02/70,a,c", ["1036800 a-b", "2678400 a-c"]),
    (contacts, 'c.csv:i,j,t\n"#a",b,1\n# a note\nb,#a,2', ["1 #a-b", "2 b-#a"]),
    (network, "e.txt:# source target data\n1 2 {'weight':2}", {"1-2": 2}),
    (gold, "g.txt:label label\ndog,toy dog", ["dog: toy dog", "label: label"]),
    (chat, "t.cha:" + CHAT.format("*MOT:\t∙hh a cup .\n%xobj:\tcup"), ["a cup: cup"]),
    (gold, "g.txt:ΓΆΤΟΣ γάτος\nγάτοσ Γάτος", ["γάτος: γάτος"]),
]


@pytest.mark.parametrize(
    ("read", "source", "expected"),
    CLEAR,
    ids=lambda one: str(one)[:24] if isinstance(one, str) else "",
)
def test_what_is_clear_is_read(file, read, source, expected):
    assert read(file(source)) == expected


# For each argument that the error gives, what it then reads. The user fills in each ?.
ASKED = [
    (
        contacts,
        "contacts_weight_then_time.txt",
        {
            "time=4, i=1, j=2": [
                "1300000300 ana-ben",
                "1300000020 ana-ben",
                "1300000100 ana-cai",
                "1300000040 ben-cai",
            ]
        },
    ),
    (
        contacts,
        "c.csv:0,20,ana,ben\n1,40,ben,cai",
        {"time=2, i=3, j=4": ["20 ana-ben", "40 ben-cai"]},
    ),
    (contacts, "c.csv:,0,1,2\n0,20,7,8\n1,40,8,9", {"time=2, i=3, j=4": ["20 7-8", "40 8-9"]}),
    (
        contacts,
        "c.txt:20 hall ana ben\n40 hall ben cai",
        {"time=1, i=3, j=4": ["20 ana-ben", "40 ben-cai"]},
    ),
    (
        contacts,
        "c.txt:0 101 20\n1 101 40",
        {
            "time=1, i=2, j=3": ["0 101-20", "1 101-40"],
            "format=sociopatterns": ["0 101-20", "1 101-40"],
            "format=snap": ["20 0-101", "40 1-101"],
        },
    ),
    (
        contacts,
        "c.txt:20 ana ben cai\n40 ben dev eli",
        {"time=1, i=3, j=4": ["20 ben-cai", "40 dev-eli"]},
    ),
    (
        contacts,
        "c.txt:1 2 3\n3 1 2",
        {
            "time=3, i=1, j=2": ["3 1-2", "2 3-1"],
            "format=snap": ["3 1-2", "2 3-1"],
            "format=sociopatterns": ["1 2-3", "3 1-2"],
        },
    ),
    (
        contacts,
        "c.csv:who,whom,length,when\na,b,300,10",
        {"time=when, i=who, j=whom": ["10 a-b"], "time=4, i=1, j=2": ["10 a-b"]},
    ),
    (
        contacts,
        "c.csv:date,time,i,j\n1970-01-02,00:01,a,b",
        {"time=date+time": ["86460 a-b"], "time=date": ["86400 a-b"], "time=time": ["60 a-b"]},
    ),
    (
        contacts,
        "c.csv:t,i,j\n02/01/1970,a,b",
        {"dates=day-first": ["86400 a-b"], "dates=month-first": ["2678400 a-b"]},
    ),
    (
        contacts,
        "contacts_sentinel.csv",
        {
            "nobody=-1+-2": ["0 2-3", "300 1-2", "600 3-4"],
            "nobody=none": [
                "0 1--1",
                "0 2-3",
                "0 4--2",
                "300 1-2",
                "300 3--1",
                "300 4--1",
                "600 3-4",
                "600 1--2",
            ],
        },
    ),
    (
        contacts,
        "c.csv:t,i,j\n1,a,NA\n2,a,b",
        {"nobody=NA": ["2 a-b"], "nobody=none": ["1 a-NA", "2 a-b"]},
    ),
    (contacts, "c.csv:t,i,j\n1,a,\n2,a,b", {"nobody=empty": ["2 a-b"]}),
    (network, "e.txt:time i j\n20 a b", {"source=i, target=j, ignore=time": {"a-b": None}}),
    (
        network,
        "e.txt:# t u v\n20 1 2\n40 2 3",
        {"source=u, target=v, ignore=t": {"1-2": None, "2-3": None}},
    ),
    (
        network,
        "contacts_unsorted.txt",
        {
            "source=1, target=2, weight=3": {
                "4-80": 1,
                "1-20": 2,
                "3-60": 4,
                "2-40": 3,
                "1-100": 2,
                "120-2": 3,
            }
        },
    ),
    (
        network,
        "e.txt:a b 61\na b 20\na b 7\nb c 40\nb c 9",
        {"source=1, target=2, weight=3": {"a-b": 88, "b-c": 49}},
    ),
    (
        network,
        "e.csv:0,0,1\n1,0,2\n2,0,3\n3,1,2",
        {
            "source=2, target=3": dict.fromkeys(["0-1", "0-2", "0-3", "1-2"]),
            "source=1, target=2, weight=3": {"0-0": 1, "0-1": 2, "0-2": 3, "1-3": 2},
        },
    ),
    (
        network,
        "e.txt:# from to minutes\na b 3",
        {"weight=minutes": {"a-b": 3}, "ignore=minutes": {"a-b": None}},
    ),
    (network, "network_dates.csv", {"ignore=time": {"ana-ben": None, "ben-cai": None}}),
    (
        network,
        "e.txt:# from to weight timestamp\na b 2 7\na b 1 9",
        {"ignore=timestamp": {"a-b": 3}},
    ),
    (
        network,
        "e.csv:Ann,Bo\nBo,Cy",
        {
            "source=Ann, target=Bo": {"Bo-Cy": None},
            "source=1, target=2": {"Ann-Bo": None, "Bo-Cy": None},
        },
    ),
    (network, "e.txt:who whom\n1 2", {"source=who, target=whom": {"1-2": None}}),
    (
        network,
        "e.txt:room 1\t2\nroom 2\t3",
        {"source=1, target=2": {"2-room 1": None, "3-room 2": None}},
    ),
    (
        network,
        "e.csv:from,sender,to\na,b,c",
        {"source=from": {"a-c": None}, "source=sender": {"b-c": None}},
    ),
    (
        undirected,
        "network_mirrored.txt",
        {"combine=sum": {"a-b": 4, "c-d": 1}, "combine=mean": {"a-b": 2, "c-d": 1}},
    ),
    (network, "e.txt:a b 1\nb a 2", {"combine=sum": {"a-b": 3}, "combine=mean": {"a-b": 1.5}}),
    (network, "e.gexf:" + CHANGING, {"combine=sum": {"a-b": 8}, "combine=mean": {"a-b": 4}}),
    (
        network,
        "pajek_relation_prefix.net",
        {
            "relation=1": {"a>b": 1, "c": None},
            "relation=2": {"b>c": 1, "a": None},
            "relation=1+2": {"a>b": 1, "b>c": 1},
        },
    ),
    (
        network,
        f'e.net:{PAJEK}*Edges :4 "kin"\n1 2 2\n7: 1 3 5',
        {
            "relation=4": {"a-b": 2, "c": None},
            "relation=7": {"a-c": 5, "b": None},
            "relation=4+7": {"a-b": 2, "a-c": 5},
        },
    ),
    (
        network,
        "e.paj:" + TWO_NETWORKS,
        {"network=1": {"a-b": None, "c": None}, "network=2": {"b-c": None, "a": None}},
    ),
    (
        experiment,
        "experiment_participants.csv",
        {
            f"{role}=subj": [
                ["bosa manu: dog key", "bosa tiv: dog cup", f"bosa? dog of  {score}"]
                for score in (1, 0, 1)
            ]
            for role in ("condition", "participant")
        },
    ),
    (
        experiment,
        "x.csv:cond,PID,words,objects\nk,1,a,a\nk,2,b,b\nm,2,c,c",
        {
            typed: [[f"{w}: {w}", f"{w}? {w} of  None"] for w in "abc"]
            for typed in ("condition=cond+PID", "participant=PID")
        },
    ),
    (
        experiment,
        "experiment_wide_header.txt",
        {
            "words=w, objects=o1+o2+o3": [
                ["1: 1 5 6", "2: 2 5 7", "1: 1 7 8", "2: 2 6 8", "1? 1 of  None", "2? 2 of  None"]
            ]
        },
    ),
    (
        experiment,
        "x.txt:# w o1 o2\n1 1 5\n2 6 2",
        {"words=1, objects=2+3": [["1: 1 5", "2: 6 2", "1? 1 of  None", "2? 2 of  None"]]},
    ),
    (
        experiment,
        "x.csv:a b,a b c\nb,b c",
        {"words=1, objects=2": [["a b: a b c", "b: b c", "a? a of  None", "b? b of  None"]]},
    ),
    (corpus, "c.csv:said,toys\nhi,cup", {"utterance=said, objects=toys": ["hi: cup"]}),
    (
        corpus,
        "c.csv:utterance,object,object 2\nhi,cup,dog",
        {
            "objects=object+object 2": ["hi: cup dog"],
            "objects=object": ["hi: cup"],
            "objects=object 2": ["hi: dog"],
        },
    ),
    (
        corpus,
        "c.csv:sentence,text,objects\n1,hi,cup",
        {"utterance=text": ["hi: cup"], "utterance=sentence": ["1: cup"]},
    ),
    (
        corpus,
        "c.csv:utterance,objects\n小狗在跑步,dog",
        {"unspaced=characters": ["小 狗 在 跑 步: dog"], "unspaced=words": ["小狗在跑步: dog"]},
    ),
    (
        corpus,
        "c.csv:utterance,objects\nありがとう,cup\nok,",
        {
            "unspaced=characters": ["あ り が と う: cup", "ok: "],
            "unspaced=words": ["ありがとう: cup", "ok: "],
        },
    ),
    (
        chat,
        "t.cha:" + SPARSE,
        {"missing=empty": ["a dog: dog", "hi: ", "bye: "], "missing=skip": ["a dog: dog"]},
    ),
    (
        network,
        "e.csv:1,1,2\n2,1,3\n3,2,3\n4,2,4",
        {
            "source=2, target=3": dict.fromkeys(["1-2", "1-3", "2-3", "2-4"]),
            "source=1, target=2, weight=3": {"1-1": 2, "1-2": 3, "2-3": 3, "2-4": 4},
        },
    ),
    (
        network,
        "e.csv:source,target,type,directed\na,b,Undirected,true",
        {"ignore=type": {"a>b": None}, "ignore=directed": {"a-b": None}},
    ),
    (
        network,
        "e.txt:a b\n\nb c\nc d",
        {
            "header=no": dict.fromkeys(["a-b", "b-c", "c-d"]),
            "title=yes": dict.fromkeys(["b-c", "c-d"]),
        },
    ),
    (
        contacts,
        "c.csv:day,time,i,j\n1,10:00,a,b\n2,11:00,a,c",
        {"ignore=day": ["36000 a-b", "39600 a-c"]},
    ),
    (
        contacts,
        "c.csv:Session,t,i,j\n1,5,a,b\n1,9,a,b\n2,7,a,c",
        {"ignore=Session": ["5 a-b", "9 a-b", "7 a-c"]},
    ),
    (
        contacts,
        "c.csv:t,i,j\n21/05/04,a,b\n22/05/03,a,c",
        {
            "dates=day-first": ["1085097600 a-b", "1053561600 a-c"],
            "dates=year-first": ["1620086400 a-b", "1651536000 a-c"],
        },
    ),
    (
        contacts,
        "c.csv:t,i,j\n1,a,None\n2,a,b",
        {"nobody=None": ["2 a-b"], "nobody=none": ["1 a-None", "2 a-b"]},
    ),
    (
        corpus,
        "c.csv:utterance,objects,objects_b\nhi,dog,cup",
        {
            "objects=objects+objects_b": ["hi: dog cup"],
            "objects=objects": ["hi: dog"],
            "objects=objects_b": ["hi: cup"],
        },
    ),
    (
        experiment,
        "x.csv:words,objects,acc,% correct\na b,a b,,\na,,0.5,70",
        {
            "ignore=acc": [["a b: a b", "a? a of  0.7"]],
            "ignore=% correct": [["a b: a b", "a? a of  0.5"]],
        },
    ),
    (
        gold,
        "g.txt:Gold lexicon\n\na b\nc d",
        {"gold_header=no": ["a: b", "c: d", "gold: lexicon"], "gold_title=yes": ["a: b", "c: d"]},
    ),
    (
        contacts,
        "c.csv:day,time,i,j\n1970-01-01,10:00,a,b\n1970-01-02,09:00,a,c",
        {"time=day+time": ["36000 a-b", "118800 a-c"], "ignore=day": ["36000 a-b", "32400 a-c"]},
    ),
    (gold, "g.csv:toy,word\ncup,mug", {"object=toy": ["mug: cup"]}),
    (
        gold,
        "g.csv:word,object,object2\nbird,hen,owl\nmug,cup,",
        {
            "object=object+object2": ["bird: hen", "bird: owl", "mug: cup"],
            "object=object": ["bird: hen", "mug: cup"],
            "object=object2": LexiconError,
        },
    ),
]


@pytest.mark.parametrize(
    ("read", "source", "readings"), ASKED, ids=lambda one: one[:24] if isinstance(one, str) else ""
)
def test_every_argument_that_an_error_gives_leads_to_its_reading(file, read, source, readings):
    with pytest.raises(LexiconError) as raised:
        read(path := file(source))
    patterns = [re.escape(one).replace(r"\?", "[^,]+") for one in advice_in(raised.value)]
    assert all(any(re.fullmatch(one, typed) for typed in readings) for one in patterns)
    for typed, expected in readings.items():
        assert any(re.fullmatch(one, typed) for one in patterns)
        if expected is LexiconError:
            with pytest.raises(LexiconError, match="has no object"):
                read(path, columns=typed)
        else:
            assert read(path, columns=typed) == expected


def followed(read, path, *wanted):
    """The reading after each of these arguments, which must be offered in turn."""
    for count, typed in enumerate(wanted):
        with pytest.raises(LexiconError) as raised:
            read(path, columns=",".join(wanted[:count]))
        assert typed in advice_in(raised.value)
    return read(path, columns=",".join(wanted))


def test_a_second_pair_of_columns(file):
    path = file("experiment_second_pair.csv")
    (trials,) = followed(experiment, path, "words=word+word2", "objects=object+object2")
    assert trials[:3] == ["bosa manu: dog key", "manu colat: key hat", "colat bosa: hat dog"]
    path = file("x.csv:words,objects,object_2\na,a,b\na,a,c")
    (trials,) = followed(experiment, path, "objects=objects", "ignore=object_2")
    assert trials[:2] == ["a: a", "a: a"]


def test_every_name_for_nobody_is_asked_about(file):
    path = file("c.csv:t,i,j\n1,a,-1\n2,a,NA\n3,a,b")
    with pytest.raises(LexiconError, match='"nobody=NA"'):
        contacts(path, columns="nobody=-1")
    assert contacts(path, columns="nobody=-1, nobody=NA") == ["3 a-b"]
    assert contacts(path, columns="nobody=-1, nobody=none") == ["2 a-NA", "3 a-b"]


def test_a_first_row_that_may_be_a_header(file):
    path, ends = file("e.csv:0,1\n5,6\n6,7"), "source=1, target=2"
    assert followed(network, path, "header=no") == dict.fromkeys(["0-1", "5-6", "6-7"])
    assert network(path, columns=f"header=yes, {ends}") == dict.fromkeys(["5-6", "6-7"])
    with pytest.raises(LexiconError, match='"header=no"'):
        network(path := file("e.csv:a,b,x\nb,c,2"), columns=ends)
    assert network(path, columns=f"header=no, {ends}") == dict.fromkeys(["a-b", "b-c"])
    assert network(file("e.csv:a,b,NA\nc,d,2"), columns=ends) == dict.fromkeys(["a-b", "c-d"])
    with pytest.raises(LexiconError, match="remove its mark"):
        network(file("e.txt:# who whom\na b\nb c"), columns=f"header=yes, {ends}")
    assert followed(gold, file("g.txt:dog dog\none 1"), "gold_header=no") == ["dog: dog", "one: 1"]
    words = network(file("e.txt:from to\nto the"), columns="header=no")
    assert words == dict.fromkeys(["from-to", "the-to"])


def test_a_table_of_nodes_has_its_own_word_for_its_header(file):
    edges, nodes = file("e.txt:name x\nx y"), file("n.csv:name,red\nx,red\ny,blue")
    assert list(read_network(edges, nodes, columns="id=1, nodes_header=no")) == ["name", "x", "y"]


def test_row_numbers_that_start_again_may_be_another_person(file):
    path = file("x.csv:,words,objects\n0,a,a\n1,b,b\n0,b,b\n1,a,a")
    assert len(followed(experiment, path, "ignore=1")) == 1


def test_a_test_trial_without_its_accuracy_is_not_trained_on(file):
    rows = "words,objects,accuracy{}\na b,a b,{}\nb,a b,NA{}\na,a b,0.5{}"
    with pytest.raises(LexiconError, match="add a column phase"):
        experiment(file("x.csv:" + rows.format("", "", "", "")))
    mended = file("x.csv:" + rows.format(",phase", ",train", ",test", ",test"))
    assert experiment(mended) == [["a b: a b", "b? b of a/b None", "a? a of a/b 0.5"]]


def test_a_mistyped_century_is_no_crash(file):
    with suppress(LexiconError):  # older versions of pandas cannot hold such a date
        assert contacts(file("c.csv:t,i,j\n14/05/1021,a,b")) == ["-29936044800 a-b"]


def test_results_under_another_heading(file):
    trials = ["a b: a b", "b c: b c", "a? a of a/b/c 0.8", "b? b of a/b/c 0.6"]
    assert followed(experiment, file("experiment_score_column.csv"), "accuracy=score") == [trials]


@pytest.mark.parametrize("heading", ["id", "ppt", "PID", "Subject ID"])
def test_people_are_kept_apart_under_any_heading(file, heading):
    path = file("x.csv:" + file("experiment_participants.csv").read_text().replace("subj", heading))
    assert [len(one) for one in followed(experiment, path, f"condition={heading}")] == [3, 3, 3]


@pytest.mark.parametrize(
    ("typed", "cells", "expected"),
    [
        ("condition=z", "12", [["a: a b", "a? a of  None"], ["b: a b", "b? b of  None"]]),
        ("accuracy=z", ["", "", "1"], [["a: a b", "b: a b", "a? a of a/b 1"]]),
        ("answer=z", ["", "", "b"], [["a: a b", "b: a b", "a? b of a/b None"]]),
        ("phase=z", ["train", "train", "test"], [["a: a b", "b: a b", "a? a of a/b None"]]),
        ("trial=z", "112", [["a b: a b a b", "a: a b", "a? a of  None", "b? b of  None"]]),
        ("foils=z", ["", "", "b"], [["a: a b", "b: a b", "a? a of a/b None"]]),
        ("words=words+z", "cd", [["a c: a b", "b d: a b", "a? a of  None", "b? b of  None"]]),
        ("objects=objects+z", "cd", [["a: a b c", "b: a b d", "a? a of  None", "b? b of  None"]]),
        ("ignore=z", "cd", [["a: a b", "b: a b", "a? a of  None", "b? b of  None"]]),
    ],
)
def test_each_role_that_is_offered_for_an_unknown_column(file, typed, cells, expected):
    rows = "".join(f"{word},a b,{cell}\n" for word, cell in zip("aba", cells, strict=False))
    assert followed(experiment, file("x.csv:words,objects,z\n" + rows), typed) == expected


@pytest.mark.parametrize(
    "source",
    [
        "contacts_unsorted.txt",
        "network_dates.csv",
        "e.txt:time i j\n5 a b",
        "e.dat:40 1 2 A B\n20 2 3 B A",
        "e.txt:5 ana ben",
    ],
)
def test_what_is_sent_to_contacts_is_read_there(file, source):
    with pytest.raises(LexiconError, match="give it as `contacts`"):
        network(path := file(source))
    read = contacts if "time" in path.read_text() else sociopatterns
    assert len(read(path)) == sum(
        bool(re.search(r"\d", line)) for line in path.read_text().split("\n")
    )


@pytest.mark.parametrize(
    ("source", "columns", "expected"),
    [
        ("network_heading.txt", "source=person, target=friend", {"ann-bob": None, "bob-cy": None}),
        ("e.txt:tutor pupil\nx y", {"source": "Pupil", "target": "tutor"}, {"x-y": None}),
        ("network_minutes.csv", "weight=minutes", {"a-b": 90, "b-c": 1}),
        ("e.csv:from,to,weight,km\na,b,1,5", {"weight": 4}, {"a-b": 5}),
        ("e.csv:from,to,value\na,b,4", "ignore=value", {"a-b": None}),
        ("e.txt:a b {'km': 5, 'weight': 1}", "weight=km", {"a-b": 5}),
        ("gexf_node_weight.gexf", "weight=since", {"a-b": 1998, "b-c": 2020}),
        (f"e.net:{PAJEK}*Edges\n1 2 3\n2 3 4", "ignore=weight", {"a-b": None, "b-c": None}),
        ("e.paj:" + TWO_NETWORKS, "network=New", {"b-c": None, "a": None}),
    ],
)
def test_columns_overrule_what_would_be_read(file, source, columns, expected):
    assert network(file(source), columns=columns) == expected


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ("wieght=3", "did you mean 'weight'"),
        ("weight", "nothing for weight"),
        ("weight=hours", r"no column 'hours'.*source \| target \| minutes / a \| b \| 90"),
        ("weight=4", "no column '4'"),
        ("source=1, target=1", "same column twice"),
        ("source=1+3", "source is one column"),
        ("relation=1", "does not apply"),
        ("id=1", "table of `nodes`"),
        ("combine=max", "choose from sum, mean"),
        (["source"], "is text such as"),
    ],
)
def test_a_mistaken_argument_is_refused(file, columns, message):
    with pytest.raises(LexiconError, match=message):
        network(file("network_minutes.csv"), columns=columns)


def test_nodes_go_by_netzschleuders_index_or_as_told(file):
    edges = file("netzschleuder_edges.csv")

    def groups(nodes, **options):
        return dict(read_network(edges, file(nodes), **options).nodes(data="group"))

    assert groups("netzschleuder_nodes.csv") == {"0": "red", "1": "blue", "2": "green"}
    assert groups("n.csv:# index, id, group\n0,1,x\n1,2,y\n2,0,z") == {"0": "x", "1": "y", "2": "z"}
    assert followed(
        lambda _, **o: groups("n.csv:index,name,group\n0,1,x\n1,2,y\n2,0,z", **o), None, "id=name"
    ) == {"1": "x", "2": "y", "0": "z"}
    assert groups("n.csv:group,code\nx,2\ny,1\nz,0", columns="id=code") == {
        "2": "x",
        "1": "y",
        "0": "z",
    }
    assert read_network(file("gml_underscore.gml")).nodes["0"] == {"_pos": "0.5, 1.5"}


@pytest.mark.parametrize(
    ("read", "source", "message"),
    [
        (chat, "chat_lost_tier.cha", "line 5: .*%xobj twice"),
        (
            chat,
            "t.cha:" + CHAT.format("*MOT:\thi .\n%xobj:\ta\n%com:\tb\n%xobj:\tc"),
            "line 4: .*twice",
        ),
        (chat, "t.cha:" + CHAT.format("*MOT:\thi [x 99999999999] ."), "line 4: .*999 times"),
        (experiment, "x.csv:words,objects,asked\na,a,\nb,b,\n,,a", "no role is known for asked"),
        (contacts, "c.csv:0,1,2\n20,7,8\n40,8,9", "line 1: .*pandas"),
        (contacts, "c.csv:t,i,j\n13/01/1970,a,b\n01/13/1970,a,b", "line 3: the time is"),
        (
            contacts,
            "c.csv:t,i,j\n1970-01-01 00:00Z,a,b\n1970-01-01 00:00,a,b",
            "line 3: the time is",
        ),
        (contacts, "c.csv:t,i,j,directed\n1,a,b,yes\n2,a,b,no", "only some contacts"),
        (network, "snap.txt:# Nodes: 3 Edges: 2\n0 1\n", "check that it is whole"),
        (network, "snap.txt:# Nodes: 99999999999\n0 1\n", "over the limit"),
        (network, "e.txt:a b 2\nb c\n1 2\n2 3", "line 2: this row has 2 cells"),
        (network, "e.txt:hub 1 2\n1 2\n2 3", "line 2: this row has 2 cells"),
        (network, "e.csv:source,target,directed\na,b,WAHR", "line 2: directed is 'WAHR'"),
        (contacts, "c.tsv:t\ti\tj\n20\ta\tb\n1.260\ta\tc", "line 3: .*write 1260"),
        (contacts, "c.csv:t,i,j\n1e999,a,b", "line 2: .*too large"),
        (contacts, "c.csv:t,i,j\n5,a,b\n2021-05-04,a,c", "line 3: the time is"),
        (contacts, "c.csv:t,i,j\n2021-05-04,a,c\n5,a,b", "line 3: the time is"),
        (contacts, "c.csv:i,j,t\n#a,b,1\nb,#a,2", "line 2: .*quote its first cell"),
        (experiment, "x.csv:,0,1\n0,11,12\n1,12,13", "line 1: .*no trial of a bare list"),
        (experiment, "x.csv:0,1\n1,2\n2,3", "line 1: .*no trial of a bare list"),
        (gold, "g.txt:a teddy bear\ndog dog", "line 1: .*with a comma"),
        (network, "e.txt:Our friends\n\na b\nb c\nc a", "line 1: .*title"),
    ],
)
def test_what_no_argument_can_mend_is_refused(file, read, source, message):
    with pytest.raises(LexiconError, match=message):
        read(file(source))


def test_empty_lines_that_may_stand_for_utterances(file):
    path = file("chat_blank_end.cha")
    for objects in ("chat_blank_end.objects.txt", "o.txt:x\ny\n\n\n"):
        with pytest.raises(LexiconError, match="with NA for no objects"):
            corpus(path, objects_path=file(objects))
    mended = file("o.txt:spoon\nduck\nhat\nNA\n")
    assert corpus(path, objects_path=mended) == ["a duck: duck", "a hat: hat", "bye: "]
    assert read_transcript(file("chat_lost_tier.cha"))["%xobj"].tolist() == ["ball\ncup"]


@pytest.mark.parametrize("pair", ["Target_Child Mother", "child mother", "*CHI: *MOT:"])
def test_the_childs_own_rows_in_a_table(file, pair):
    path = file("c.csv:gloss,speaker_role,objects\nda,{},cup\na cup,{},cup".format(*pair.split()))
    with pytest.raises(LexiconError) as raised:
        corpus(path)
    readings = [
        corpus(path, speakers=s) for s in re.findall('`speakers` "(.*?)"', str(raised.value))
    ]
    assert readings == [["a cup: cup"], ["da: cup", "a cup: cup"]]


def test_unspaced_text_in_a_list():
    with pytest.raises(LexiconError, match="as a list of words"):
        corpus_from_lists(["小狗在跑步"], ["dog"])
    assert corpus_from_lists([["小狗", "在", "跑步"]], ["dog"]).words.names == [
        "小狗",
        "在",
        "跑步",
    ]
