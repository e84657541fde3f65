"""AIF, xAIF and CoNLL files that other tools wrote."""

import json

import pytest

from arguendo.errors import ArguendoError
from arguendo_exports import write
from tests.exports import samples


def graph(nodes, edges):
    return {
        "nodes": [{"nodeID": id, "type": type, "text": text} for id, type, text in nodes],
        "edges": [{"fromID": start, "toID": end} for start, end in edges],
    }


def labels(text):
    words = {span.id: text.words(span) for span in text.spans}
    links = [(words[link.source], link.label, words[link.target]) for link in text.relations]
    return [(words[span.id], span.label) for span in text.spans], links


STATEMENTS = [(1, "I", "go home"), (2, "I", "it rains"), (3, "I", "we have coats")]
UNDERCUT = graph([*STATEMENTS, (4, "RA", ""), (5, "CA", "")], [(2, 4), (4, 1), (3, 5), (5, 4)])


def test_aif_statements_are_found_in_the_text_beside_it(parse, saved, caplog):
    saved("a.txt", "As it rains, go home.")
    [text] = parse("a.json", json.dumps(UNDERCUT))
    assert text.text == "As it rains, go home.\nwe have coats"
    assert labels(text) == (
        [("go home", "Conclusion"), ("it rains", "Premise"), ("we have coats", "Premise")],
        [("it rains", "supports", "go home"), ("we have coats", "attacks", "it rains")],
    )
    assert "links to links" in caplog.text


def test_xaif_statements_are_placed_by_their_locutions(parse):
    nodes = [(1, "I", "Kim should go"), (2, "L", "Al: go"), (3, "YA", "Asserting")]
    markup = 'No go &amp; no stay.<br>So <span class="highlighted" id="node2">go </span>now'
    [text] = parse("a.json", json.dumps({"AIF": graph(nodes, [(2, 3), (3, 1)]), "text": markup}))
    assert text.text == "No go & no stay.\nSo go now"
    assert [(span.start, span.end) for span in text.spans] == [(20, 22)]


def test_an_edge_to_nowhere_is_refused(parse):
    with pytest.raises(ArguendoError, match="names the node 9, which does not exist"):
        parse("a.json", json.dumps(graph(STATEMENTS, [(1, 9)])))


def test_plain_bio_files_are_a_document_for_each_block(parse):
    first, second = parse("a.conll", "Go B-Claim\nnow I-Claim\n# O\n\nIt I-Premise\nis S-Premise\n")
    assert (first.text, labels(first)[0]) == ("Go now #", [("Go now", "Claim")])
    assert labels(second)[0] == [("It", "Premise"), ("is", "Premise")]


def test_conll_links_point_at_a_first_token(tmp_path):
    write([samples.text()], output=tmp_path / "a.conll")
    lines = (tmp_path / "a.conll").read_text().splitlines()
    assert (lines[2], lines[7]) == ("1\tBees\tB-Premise\t6:supports", "6\tthe\tB-Conclusion\t_")


def test_conll_says_that_it_cannot_hold_overlaps(tmp_path):
    text = samples.text([(0, 9, "Premise"), (5, 17, "Conclusion")])
    left_out = write([text], output=tmp_path / "a.conll").left_out
    assert +left_out == {"overlapping or blank spans": 1, "links to those spans": 1}


@pytest.mark.parametrize(
    "line, message",
    [
        ("2 on Claim", "expected a token and a tag"),
        ("2 on I-Claim 7:supports", "the link to token 7"),
    ],
)
def test_conll_errors_name_the_line(parse, line, message):
    with pytest.raises(ArguendoError, match=f"a.conll, line 2: {message}"):
        parse("a.conll", f"1 Go B-Claim\n{line}\n")
