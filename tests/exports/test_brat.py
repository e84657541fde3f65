import pytest

from arguendo.errors import ArguendoError
from arguendo_exports import read, write
from tests.exports import samples

TEXT = "Tax jets.\r\n\r\nThey burn\r\nfuel, I hear, all day."
ANN = (
    "T1\tClaim 0 8\tTax jets\n"
    "T2\tPremise 13 22;24 28;38 45\tThey burn fuel all day\n"
    "R1\tsupports Arg1:T2 Arg2:T1\n"
    "A1\tStance T1 For\n"
    "A2\tHedged R1\n"
    "#1\tAnnotatorNotes T1\task Kim\n"
)


@pytest.mark.parametrize("line_end", ["\n", "\t\r\n"])
def test_offsets_count_both_characters_of_a_line_end(parse, saved, line_end):
    saved("a.txt", TEXT)
    [text] = parse("a.ann", ANN.replace("\n", line_end))
    claim, premise = text.spans
    assert (claim.start, claim.end, claim.attributes) == (0, 8, {"Stance": "For"})
    assert (premise.start, premise.end, premise.fragments) == (13, 45, [(13, 28), (38, 45)])
    assert (text.relations[0].source, text.relations[0].attributes) == ("T2", {"Hedged": True})


def test_files_are_written_back_byte_for_byte(parse, saved, tmp_path):
    saved("a.txt", TEXT)
    assert not +write(parse("a.ann", ANN), "brat", tmp_path / "out").left_out
    assert (tmp_path / "out/a.ann").read_bytes() == ANN.encode()
    assert (tmp_path / "out/a.txt").read_bytes() == TEXT.encode()


def test_a_pair_of_files_is_one_document_however_it_is_named(saved, tmp_path):
    files = [saved("a.txt", TEXT), saved("a.ann", ANN)]
    for paths in (files, files[0], tmp_path):
        assert [len(text.spans) for text in read(paths)] == [2]


def test_verdicts_and_objections_survive(tmp_path):
    write([samples.text(sufficient=False, objection="Bees may be elsewhere.")], "brat", tmp_path)
    [verdict] = next(read(tmp_path)).verdicts
    assert (verdict.conclusion, verdict.sufficient) == ("T2", False)
    assert verdict.objection == "Bees may be elsewhere."


@pytest.mark.parametrize(
    "text, line, message",
    [
        (TEXT.replace("\r", "") + "   ", "", "line 2: .* other line ends"),
        (TEXT, "T3\tClaim 40 99\tx", "line 7: 40 99 is empty or outside"),
        (TEXT, "T1\tClaim 0 3\tTax", "line 7: there are two spans T1"),
        (TEXT, "R2\tattacks Arg1:T9 Arg2:T1", "line 7: T9 does not exist"),
        (TEXT, "T3\tClaim", "line 7: expected a brat line"),
    ],
)
def test_errors_name_the_line(parse, saved, text, line, message):
    saved("a.txt", text)
    with pytest.raises(ArguendoError, match=f"a.ann, {message}"):
        parse("a.ann", ANN + line)


def test_a_missing_text_is_named(parse):
    with pytest.raises(ArguendoError, match=r"a\.txt, is missing"):
        parse("a.ann", ANN)
