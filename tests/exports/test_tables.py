"""CSV, JSON and Parquet, as people save them."""

import csv
import datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from arguendo.document import Text
from arguendo.errors import ArguendoError
from arguendo_exports import read, write
from tests.exports import samples

CLEAN = 'id,text,Shop\n007,"Tea; then, milk.",north\n008,"Two\nlines.",south\n'


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        '\ufeffID;Text;Shop\r\n007;"Tea; then, milk.";north\r\n;;\r\n008;"Two\nlines.";south\r\n',
        'id\tTEXT \tShop\r007\tTea; then, milk.\tnorth\r008\t"Two\nlines."\tsouth',
        'id|body|Shop||\n007|Tea; then, milk.|north||\n008|"Two\nlines."|south||\n',
        'id, text, Shop\n007, "Tea; then, milk.", north\n008, "Two\nlines.", south\n',
        "Survey of May, first wave\n\n" + CLEAN,
        "Comment,,\n,,\n" + CLEAN,
        "sep=,\n" + CLEAN + "id,text,Shop\n\n",
    ],
)
def test_resaved_spreadsheets_give_the_clean_result(parse, content):
    assert parse("a.csv", content) == [
        Text(id="007", text="Tea; then, milk.", Shop="north"),
        Text(id="008", text="Two\nlines.", Shop="south"),
    ]


def test_in_a_lone_column_commas_are_text(parse):
    texts = parse("a.csv", 'Text\nYes, and no; maybe.\n"Quoted, too."\n')
    assert [(t.id, t.text) for t in texts] == [
        ("a-1", "Yes, and no; maybe."),
        ("a-2", "Quoted, too."),
    ]


def test_an_ambiguous_text_column_is_asked_for(parse):
    content = "Essay;Comment\nLong.;Short.\n"
    with pytest.raises(ArguendoError, match=r"line 1: .*--text-column with one of: Essay, Comment"):
        parse("a.csv", content)
    [text] = parse("a.csv", content, text_column="essay")
    assert (text.text, text.Comment) == ("Long.", "Short.")


def test_choosing_another_column_keeps_the_one_called_text(parse):
    [text] = parse("a.csv", "text,english\nHallo,Hello\n", text_column="english")
    assert (text.text, text.original_text) == ("Hello", "Hallo")


def test_rows_without_text_are_counted(parse, caplog):
    assert len(parse("a.csv", CLEAN + "009,,east\n")) == 2
    assert "rows without text (1)" in caplog.text


def test_splits_may_be_spelled_as_other_tools_do(parse):
    texts = parse("a.csv", "text,Split\nA,TRAIN\nB,validation\nC,\n")
    assert [text.split for text in texts] == ["train", "dev", None]


@pytest.mark.parametrize(
    "name, content, message",
    [
        ("a.csv", CLEAN + "009,One, two,east\n", "line 5: this row has 4 cells"),
        ("a.csv", CLEAN + '009,"Open,east\n010,Shut,west\n', "line 5: a quote mark"),
        ("a.csv", "text,text\nA,B\n", "line 1: more than one column is called text"),
        ("a.csv", "text,spans\nA,none\n", "line 2: the column spans should hold JSON"),
        ("a.csv", b"text\nfine\ncaf\xe9\n", "line 3: this is not UTF-8 text.*--encoding"),
        ("a.jsonl", '{"text": "A"}\n\n{"text": "B"\n', "line 3: invalid JSON"),
        ("a.jsonl", '{"text": "A"}\n"B"\n', "line 2: expected an object"),
        ("a.jsonl", '{"text": "A", "split": "holdout"}', "line 1: split: Input should be"),
        ("a.json", '[{"text": "A"},\n {"text": ["B"]}]', "item 2: text: Input should be"),
        ("a.json", '[{"text": "A"},\n {"text" "B"}]', "line 2: invalid JSON"),
        (
            "a.jsonl",
            '{"id": "t", "claims": [{"id": "x", "parent": "y", "text": "X"}, '
            '{"id": "y", "parent": "x", "text": "Y"}]}',
            "line 1: claims x, y form a cycle",
        ),
    ],
)
def test_errors_name_the_file_the_place_and_the_cause(parse, name, content, message):
    with pytest.raises(ArguendoError, match=f"{name}, {message}"):
        parse(name, content)


def test_another_encoding_can_be_named(parse):
    assert parse("a.csv", b"text\ncaf\xe9\n", encoding="cp1252")[0].text == "café"


@pytest.mark.parametrize(
    "content",
    ['[\n{"id": 7, "text": "A"}\n]', '{\n"id": 7,\n"Text": "A"\n}', '{"ID":7,"body":"A"}'],
)
def test_json_may_be_an_array_or_one_object(parse, content):
    assert parse("a.json", content) == [Text(id="7", text="A")]


@pytest.mark.parametrize("start", ["=", "+", "-", "@", "\t", "\r", " =", "'="])
def test_formulas_stay_text(tmp_path, start):
    text = Text.model_validate({"id": f"{start}1", "text": f"{start}A1", "=key": f"{start}B1"})
    write([text], "csv", tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        [row] = csv.DictReader(file)
    assert (row["id"], row["text"], row["'=key"]) == (f"'{start}1", f"'{start}A1", f"'{start}B1")
    assert list(read(tmp_path / "a.csv")) == [text]


def test_parquet_has_typed_columns_for_labels_and_own_keys(tmp_path):
    write([samples.text().model_copy(update={"likes": 3})], output=tmp_path / "a.parquet")
    [row] = pq.read_table(tmp_path / "a.parquet").to_pylist()
    assert (row["likes"], row["spans"][1]["start"], row["other_keys"]) == (3, 22, None)


def test_other_peoples_parquet_is_read(tmp_path):
    table = pa.table({"Body": ["Hello."], "day": [datetime.date(2026, 5, 1)]})
    pq.write_table(table, tmp_path / "a.parquet")
    assert list(read(tmp_path / "a.parquet")) == [Text(id="a-1", text="Hello.", day="2026-05-01")]


def test_a_damaged_parquet_file_is_named(parse):
    with pytest.raises(ArguendoError, match=r"a\.parquet: cannot read it as Parquet"):
        parse("a.parquet", "text")


def test_parquet_as_other_tools_write_it(tmp_path):
    columns = {
        "id": [1, 2, None],
        "parent_id": [float("nan"), 1.0, float("nan")],
        "text": [b"Open on Sundays.", "Café staff need rest.".encode(), None],
        "__index_level_0__": [4, 7, 9],
    }
    pq.write_table(pa.table(columns), tmp_path / "thread.parquet")
    (tree,) = read(tmp_path / "thread.parquet")
    assert [claim.model_dump() for claim in tree.claims] == [
        {"id": "1", "text": "Open on Sundays."},
        {"id": "2", "parent": "1", "text": "Café staff need rest."},
    ]
