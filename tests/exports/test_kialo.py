import pytest

from arguendo.errors import ArguendoError
from arguendo_exports import read, write
from tests.exports import samples

ONE_LINE = r"""Discussion Title: Should homework go?

1. Homework should go.
1.1. Pro: It [widens gaps](https://example.org/x_\(y\)) \(a lot\).
1.1.1. Con: Clubs can help, as in [2019](https://example.org/c).
1.2. Con: Practice matters:
1. it builds habits
2. it shows gaps
1.2.1. Pro: -> See 1.1.1.
1.2.2. Con: -> See discussion #12: Exams should go.
"""
INDENTED = """Discussion Name:
Should homework go?

1. Thesis:
Homework should go.

  1.1. Pro:
  It widens gaps [1], as table [2] shows.

Sources:
[1] https://example.org/gaps
"""
THESES = (
    "Discussion Title: Which pet?\n\n1. Which pet?\n1.1. A cat.\n1.1.1. Con: Fur.\n1.2. A fish.\n"
)


def shape(tree):
    return [(claim.id, claim.parent, claim.stance, claim.text) for claim in tree.claims]


@pytest.mark.parametrize("start, line_end", [("", "\n"), ("\ufeff", "\r\n"), ("Saved\n\n", "\r")])
def test_one_line_layout(parse, caplog, start, line_end):
    [tree] = parse("a.txt", (start + ONE_LINE).replace("\n", line_end))
    assert shape(tree) == [
        ("1", None, None, "Homework should go."),
        ("1.1", "1", "pro", "It widens gaps (a lot)."),
        ("1.1.1", "1.1", "con", "Clubs can help, as in 2019."),
        ("1.2", "1", "con", "Practice matters:\n1. it builds habits\n2. it shows gaps"),
        ("1.2.1", "1.2", "pro", "Clubs can help, as in 2019."),
    ]
    assert tree.claims[1].sources == ["https://example.org/x_(y)"]
    assert "links to other debates (1)" in caplog.text


def test_indented_layout_with_sources(parse):
    [tree] = parse("a.txt", INDENTED)
    assert tree.title == "Should homework go?"
    assert shape(tree)[1:] == [("1.1", "1", "pro", "It widens gaps, as table [2] shows.")]
    assert tree.claims[1].sources == ["https://example.org/gaps"]


def test_several_theses_have_no_stance(parse):
    [tree] = parse("a.txt", THESES)
    assert shape(tree) == [
        ("1.1", None, None, "A cat."),
        ("1.1.1", "1.1", "con", "Fur."),
        ("1.2", None, None, "A fish."),
    ]


@pytest.mark.parametrize("export", [INDENTED, THESES, ONE_LINE])
def test_titles_sources_and_links_are_written_back(parse, tmp_path, export):
    trees = parse("a.txt", export)
    assert not +write(trees, "kialo", tmp_path / "out").left_out
    assert list(read(tmp_path / "out")) == trees


def test_claims_without_a_stance_do_not_become_theses(tmp_path):
    write([samples.tree([None, None])], "kialo", tmp_path / "out.txt")
    [tree] = read(tmp_path / "out.txt")
    assert [claim.parent for claim in tree.claims] == [None, "1", "1.1"]


@pytest.mark.parametrize(
    "line, message",
    [
        ("1.7.1. Pro: Lost.", "line 7: claim 1.7.1 has no parent 1.7"),
        ("1.1.1. Pro: Again.", "line 7: there are two claims 1.1.1"),
        ("1.2.1. Pro: -> See 1.9.", "line 7: the link to 1.9 leads to no claim"),
        ("1.2.1. Pro: -> See 1.2.1.", "line 7: the link to 1.2.1 leads to no claim"),
    ],
)
def test_broken_exports_name_the_line(parse, line, message):
    with pytest.raises(ArguendoError, match=f"a.txt, {message}"):
        parse("a.txt", THESES + line)
