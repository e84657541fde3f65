"""Read the public corpora that starters may learn from. Each has its own folder in `root`."""

import csv
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from arguendo import Claim, Text, Tree, Verdict


def perspectrum(root: Path) -> Iterator[Tree]:
    """Chen et al. 2019: each claim with one wording of each of its perspectives."""
    folder = root / "perspectrum"
    pool = json.loads((folder / "perspective_pool_v1.0.json").read_bytes())
    wordings = {row["pId"]: row["text"] for row in pool}
    for claim in json.loads((folder / "perspectrum_with_answers_v1.0.json").read_bytes()):
        replies = [
            (wordings[view["pids"][0]], view["stance_label_3"] == "SUPPORT")
            for view in claim["perspectives"]
            if view["stance_label_3"] in ("SUPPORT", "UNDERMINE")
        ]
        yield _flat_tree(f"perspectrum:{claim['cId']}", claim["text"], replies)


def argotario(root: Path) -> Iterator[Text]:
    """Habernal et al. 2017: arguments whose voters, if any, agreed with their author."""
    for row in _rows(root / "argotario" / "arguments-en-2018-01-15.tsv"):
        intended, voted, text = row["Intended Fallacy"], row["Voted Fallacy"], row["Text"]
        if text and len(text.split()) >= 8 and voted in (intended, "-"):
            verdict = Verdict(sufficient=intended == "No Fallacy")
            yield Text(id=f"argotario:{row['Row number']}", text=text, verdicts=[verdict])


def _flat_tree(id_: str, thesis: str, replies: Iterable[tuple[str, bool]]) -> Tree:
    claims = [
        Claim(id=str(number), parent="0", text=text, stance="pro" if agrees else "con")
        for number, (text, agrees) in enumerate(replies, start=1)
    ]
    return Tree(id=id_, claims=[Claim(id="0", text=thesis), *claims])


def _rows(path: Path) -> list[dict[str, str]]:
    lines = path.read_text("utf-8").splitlines()
    return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
