"""What a format says that it holds comes back unchanged, whatever the characters."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from arguendo.document import Claim, Pair, Provenance, Relation, Span, Text, Tree, Verdict
from arguendo_exports import FORMATS, read, write

seeded = settings(
    max_examples=20, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)

TROUBLE = [*"\n\r\t\0 ,;\"'=@#\\[]<>&%|:\ufeff\u2028\x85\u0301", "1.1. Pro: ", "Sources:", "👩‍🚒"]
words = st.lists(st.characters(codec="utf-8") | st.sampled_from(TROUBLE), min_size=1, max_size=8)
words = words.map("".join)
visible = words.filter(str.strip)
scores = st.none() | st.floats(0, 1)
origins = st.none() | st.builds(Provenance, origin=st.just("edited"), model_version=words)
own_values = words | st.none() | st.lists(words, max_size=2) | st.dictionaries(words, st.integers())
own_names = words.map("my {}".format) | st.sampled_from(["Source", "Text", "tree", "other_keys"])
own_keys = st.dictionaries(own_names, own_values, max_size=2)


@st.composite
def texts(draw):
    """Spans, links and verdicts, in the shape that every format for texts can hold."""
    text, spans = "", []
    for number in range(1, draw(st.integers(0, 3)) + 1):
        text += draw(words)
        inside = draw(visible).strip()
        label = draw(st.sampled_from(["Premise", "Conclusion", "Claim", "Bewëis"]))
        spans.append(Span(id=f"T{number}", start=len(text), end=len(text + inside), label=label))
        text += inside
    labels = st.sampled_from(["supports", "attacks"])
    links = [Relation(source=s.id, target="T1", label=draw(labels)) for s in spans[1:]]
    return Text(id=draw(words), text=text + draw(words), spans=spans, relations=links)


@st.composite
def trees(draw, text=visible):
    claims = [Claim(id="1", text=draw(text))]
    for number in range(1, draw(st.integers(1, 4)) + 1):
        parent = draw(st.sampled_from(claims)).id
        stance = draw(st.sampled_from(["pro", "con"]))
        claims.append(Claim(id=f"{parent}.{number}", parent=parent, text=draw(text), stance=stance))
    return Tree(id=draw(words), claims=claims)


@st.composite
def full_texts(draw):
    text = draw(texts())
    for span in text.spans:
        span.score, span.provenance = draw(scores), draw(origins)
        span.model_extra.update(draw(own_keys))
    text.verdicts = [
        Verdict(
            conclusion=draw(st.sampled_from([None, *(span.id for span in text.spans)])),
            sufficient=draw(st.booleans()),
            probability=draw(scores),
            objection=draw(st.none() | words),
            trace=draw(st.none() | own_keys),
        )
    ]
    text.argumentative = draw(st.none() | st.booleans())
    text.split = draw(st.sampled_from([None, "dev"]))
    text.model_extra.update(draw(own_keys))
    return text


@st.composite
def full_trees(draw):
    tree = draw(trees())
    for claim in tree.claims[1:]:
        claim.more_specific = draw(st.sampled_from([None, True, False, "equal"]))
        claim.stance_score, claim.stance_provenance = draw(scores), draw(origins)
        claim.model_extra.update(draw(own_keys))
    tree.pairs = [Pair(ancestor="1", claim=tree.claims[-1].id, more_specific=False)]
    tree.model_extra.update(draw(own_keys))
    return tree


def there_and_back(documents, format):
    with TemporaryDirectory() as folder:
        is_one_file = FORMATS[format].is_one_file
        path = Path(folder, "out" + (FORMATS[format].suffixes[0] if is_one_file else ""))
        write(documents, format, path)
        return list(read(path))


def dumped(documents):
    return [document.model_dump() for document in documents]


def structure(text):
    places = {span.id: (span.start, span.end, span.label) for span in text.spans}
    links = [(places[link.source], places[link.target], link.label) for link in text.relations]
    return text.id, text.text, list(places.values()), links


@pytest.mark.parametrize("format", ["jsonl", "csv", "parquet"])
@seeded
@given(st.lists(full_texts(), min_size=1, max_size=2), st.lists(full_trees(), max_size=1))
def test_tables_hold_everything(format, some_texts, some_trees):
    documents = [*some_texts, *some_trees]
    assert dumped(there_and_back(documents, format)) == dumped(documents)


@pytest.mark.parametrize("format", ["brat", "conll", "aif", "xaif", "label-studio"])
@seeded
@given(texts())
def test_spans_and_links_survive(format, text):
    [back] = there_and_back([text], format)
    assert structure(back) == structure(text)


@pytest.mark.parametrize("format", ["aif", "xaif", "label-studio"])
@seeded
@given(trees(words))
def test_trees_survive(format, tree):
    [back] = there_and_back([tree], format)
    assert back.id == tree.id
    shapes = [{(c.id, c.parent, c.text, c.stance) for c in each.claims} for each in (back, tree)]
    assert shapes[0] == shapes[1]


@seeded
@given(trees(st.lists(visible.map(lambda line: " ".join(line.split())), min_size=1).map("\n".join)))
def test_kialo_keeps_every_path(tree):
    def paths(each):
        claims = each.claims_by_id()
        return {(c.parent and claims[c.parent].text, c.text, c.stance) for c in each.claims}

    [back] = there_and_back([tree], "kialo")
    assert (back.id, len(back.claims), paths(back)) == (tree.id, len(tree.claims), paths(tree))
