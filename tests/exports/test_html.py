import re
from html import unescape

from arguendo.document import Claim, Relation, Text, Tree
from arguendo_exports import write
from tests.exports import samples


def page(tmp_path, *documents):
    write(documents, output=tmp_path / "a.html")
    return (tmp_path / "a.html").read_text(encoding="utf-8")


def test_spans_links_and_verdicts_are_shown(tmp_path):
    html = page(tmp_path, samples.text(sufficient=False, objection="Gardens feed them too."))
    marked = re.findall(r"</a>([^<]*)</mark>", html)
    assert marked == ["Bees need flowers", "the verge should stay unmown"]
    assert all(part in html for part in (">supports<", "Insufficient", "Gardens feed them too."))


def test_users_text_stays_text(tmp_path):
    markup = '"><img src=x> {{7*7}}'
    text = samples.text([(0, 5, markup), (6, 9, markup)], markup, markup, markup, objection=markup)
    html = page(tmp_path, text, Tree(id=markup, claims=[Claim(id=markup, text=markup)]))
    assert "<img" not in html and markup in unescape(html)


def test_overlaps_and_loops_lose_no_words(tmp_path):
    text = samples.text([(0, 30, "Premise"), (5, 50, "Conclusion")])
    text.relations.append(Relation(source="s2", target="s1"))
    html = page(tmp_path, text)
    shown = re.search(r'<p class="text.*?</p>', html)[0]
    assert re.sub("<.*?>", "", shown) == samples.WORDS
    assert html.count("also above") == 1


def test_the_map_nests_as_the_tree_does(tmp_path):
    html = page(tmp_path, samples.tree(), Text(id="bare", text="No labels."))
    tags = "".join(re.findall(r"</?(?:ul|li)\b", html))
    assert tags == "<ul<li" * 4 + "</li</ul" * 4 + "<ul</ul"
