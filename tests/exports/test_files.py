"""Finding input, and writing output that is whole or absent."""

import json
import subprocess
import sys

import pytest

from arguendo.document import Text
from arguendo.errors import ArguendoError
from arguendo_exports import DatasetOptions, read, write
from arguendo_exports.formats import WRITABLE
from tests.exports import samples


def test_a_folder_gives_a_document_for_each_text(saved, tmp_path, caplog):
    saved("b/essay.md", "\ufeff# Title\r\n\r\nWords.\r\n")
    for name, content in [("a.TXT", "One."), ("c.txt", " "), ("d.pdf", "x"), (".hidden.txt", "x")]:
        saved(name, content)
    documents = [(text.id, text.text) for text in read(tmp_path)]
    assert documents == [("a", "One."), ("b/essay", "# Title\n\nWords.")]
    assert "empty files (1), .pdf files (1)" in caplog.text


@pytest.mark.parametrize(
    "name, content, options, message",
    [
        ("a.xlsx", "x", {}, "Save a workbook as CSV"),
        ("a.jsonl", "\n", {}, "found no documents"),
        ("a.csv", "", {}, "found no documents"),
        ("a.txt", "x", {"encoding": "klingon"}, "no encoding called"),
        ("a.txt", "x", {"dataset": DatasetOptions(annotators=["1"])}, "only a Label Studio export"),
        ("a.txt", "x", {"format": "html"}, "must be one of"),
    ],
)
def test_unreadable_input_is_explained(parse, name, content, options, message):
    with pytest.raises(ArguendoError, match=message):
        parse(name, content, **options)


@pytest.mark.parametrize("format", WRITABLE)
def test_a_failure_leaves_nothing_behind(tmp_path, format):
    def documents():
        yield from [samples.text(), samples.tree()] * 2
        raise ArguendoError("bad line")

    with pytest.raises(ArguendoError, match="bad line"):
        write(documents(), format, tmp_path / "new" / "out")
    assert list(tmp_path.iterdir()) == []


def test_nothing_is_overwritten_unasked(saved, tmp_path):
    mine = saved("a.txt", "mine")
    with pytest.raises(ArguendoError, match=r"a\.txt exists"):
        write([samples.text()], "brat", tmp_path / "a.ann")
    assert (list(tmp_path.iterdir()), mine.read_text()) == ([mine], "mine")
    write([samples.text()], "brat", tmp_path / "a.ann", overwrite=True)
    assert mine.read_text() == samples.WORDS


def test_overwriting_replaces_an_earlier_output_but_no_other_work(saved, tmp_path):
    write([samples.text(id="old")], "brat", tmp_path / "out")
    write([samples.text(id="new")], "brat", tmp_path / "out", overwrite=True)
    assert [text.id for text in read(tmp_path / "out")] == ["new"]
    thesis = saved("out/thesis.docx", "years of work")
    with pytest.raises(ArguendoError, match="holds other work"):
        write([samples.text()], "brat", tmp_path / "out", overwrite=True)
    assert thesis.exists()


def test_an_existing_folder_and_its_hidden_files_stay(saved, tmp_path):
    history = saved(".git/HEAD", "main")
    for id in ("old", "new"):
        write([samples.text(id=id)], "brat", tmp_path, overwrite=True)
    assert {path.name for path in tmp_path.iterdir()} == {".git", "new.ann", "new.txt"}
    assert history.read_text() == "main"


def test_ids_make_files_inside_the_folder_and_none_is_lost(tmp_path):
    ids = ["../up", "same", "same", "x" * 300, ""]
    write([Text(id=id, text="A") for id in ids], "brat", tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert {t.id for t in read(tmp_path / "out")} == {"../up", "same", "same-2", "x" * 240, "_"}


def test_what_a_format_cannot_hold_is_reported(tmp_path, caplog):
    documents = [samples.text(sufficient=True, probability=0.9), samples.tree()]
    written = write(documents, "conll", tmp_path / "a.conll")
    assert written.documents == 1
    assert "Left out of conll: verdicts (1), scores (1), trees (1)." in caplog.text
    with pytest.raises(ArguendoError, match="kialo cannot hold texts"):
        write(documents[:1], "kialo", tmp_path / "out")


def convert(*arguments):
    program = (
        "import sys, atexit; from arguendo_backend.cli import main;"
        "atexit.register(lambda: 'torch' in sys.modules and print('imported torch')); main()"
    )
    command = [sys.executable, "-c", program, "convert", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_convert_prints_the_record_without_loading_torch(saved):
    done = convert(saved("a.csv", "Reply;x\nHello.;1\n"), "--text-column", "Reply")
    assert [json.loads(line)["text"] for line in done.stdout.splitlines()] == ["Hello."]


def test_convert_fails_with_one_line_and_no_output(saved):
    done = convert(saved("a.jsonl", '{"text": "A"}\n{"text": "B", "spans": 3}\n'))
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.count("\n") == 1 and "a.jsonl, line 2: spans" in done.stderr


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("chunk", [3, 7, 64])
def test_a_json_array_is_read_piece_by_piece(parse, monkeypatch, indent, chunk):
    monkeypatch.setattr("arguendo_exports.source._CHUNK", chunk)
    records = [{"id": str(n), "text": "], [" * n + "x", "own": [10**n]} for n in range(30)]
    content = json.dumps(records, indent=indent)
    assert [(d.text, d.own) for d in parse("a.json", content)] == [
        (record["text"], record["own"]) for record in records
    ]
    for damaged in content[:-1], content + "]", content[:-1] + ",]":
        with pytest.raises(ArguendoError, match=r"line \d+: invalid JSON"):
            parse("a.json", damaged)


def test_suffixes_in_capitals_still_belong_together(saved):
    saved("a.ANN", "T1\tPremise 0 4\tRain\n")
    (document,) = read(saved("a.TXT", "Rain falls.").parent)
    assert [document.words(span) for span in document.spans] == ["Rain"]
