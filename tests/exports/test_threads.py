import json

import pytest

from arguendo.errors import ArguendoError


def shape(tree):
    return tree.id, [(claim.id, claim.parent, claim.text) for claim in tree.claims]


def test_rows_in_any_order_become_trees(parse):
    trees = parse("a.csv", "ID,Parent ID,Text,Stance\n3,1.0,No.,CON\n1,,Go.,\n2,NULL,Stay.,\n")
    assert [shape(tree) for tree in trees] == [
        ("1", [("3", "1", "No."), ("1", None, "Go.")]),
        ("2", [("2", None, "Stay.")]),
    ]
    assert trees[0].claims[0].stance == "con"


def test_reddit_prefixes_and_deleted_parents(parse, caplog):
    def comment(id, parent, body):
        return {"id": id, "parent_id": parent, "link_id": "t3_p", "body": body}

    rows = [
        {"id": "p", "title": "Cats beat dogs", "selftext": ""},
        comment("a", "t3_p", "They purr."),
        comment("b", "t1_a", "[deleted]"),
        comment("c", "t1_b", "Not mine."),
        comment("d", "t1_gone", "Source?"),
        comment("e", "t1_d", "Here."),
    ]
    [tree] = parse("a.jsonl", "\n".join(map(json.dumps, rows)))
    assert shape(tree) == (
        "p",
        [
            ("p", None, "Cats beat dogs"),
            ("a", "p", "They purr."),
            ("c", None, "Not mine."),
            ("d", None, "Source?"),
            ("e", "d", "Here."),
        ],
    )
    assert tree.claims[2].missing_parent == "b"
    assert "deleted or empty posts (1)" in caplog.text and "now theses (2)" in caplog.text


def test_ids_need_only_be_unique_within_a_named_thread(parse):
    trees = parse("a.csv", "thread,id,parent,text\nx,1,,A\ny,1,,B\ny,2,1,C\n")
    assert [(tree.id, len(tree.claims)) for tree in trees] == [("x", 1), ("y", 2)]


def test_a_thread_may_be_deeper_than_the_call_stack(parse):
    rows = "".join(f"{n},{n - 1},Reply {n}\n" for n in range(2000, 0, -1))
    assert [len(tree.claims) for tree in parse("a.csv", "id,parent,text\n" + rows)] == [2000]


@pytest.mark.parametrize(
    "rows, message",
    [
        ("a,b,A,\nb,a,B,\n", "line 2: claims a, b form a cycle"),
        ("a,,A,\na,,B,\n", "line 3: an earlier post has the same id"),
        ("a,,A,\n,a,B,\n", "line 3: a post in a thread needs an id"),
        ("a,,A,test\nb,a,B,dev\n", "line 3: the tree a is in both test and dev"),
    ],
)
def test_broken_threads_name_the_line(parse, rows, message):
    with pytest.raises(ArguendoError, match=message):
        parse("a.csv", "id,parent,text,split\n" + rows)
