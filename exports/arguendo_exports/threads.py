"""Rows of id, parent id and text, as trees."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from arguendo.document import Claim, Tree
from arguendo.errors import ArguendoError
from arguendo_exports.source import Place, Source

TREE_KEYS = "tree_keys"  # On any row of a tree: the keys that belong to the whole tree.

_REDDIT_PREFIX = re.compile(r"^t[13]_")
_DELETED = {"", "[deleted]", "[removed]"}
_NO_PARENT = {"", "0", "-1", "null", "none", "nan", "na", "n/a", "-"}


class Post(NamedTuple):
    place: Place
    record: dict[str, Any]
    other_keys: dict[str, Any]  # Kept apart, since they may be named like the keys of a thread.


def build_trees(posts: list[Post], source: Source) -> Iterator[Tree]:
    """Group posts by their `tree` column if they have one, and else by where their parents lead."""
    scopes: dict[str | None, dict[str, Post]] = defaultdict(dict)
    for post in posts:
        with source.at(post.place):
            _add(post, scopes[_as_id(post.record.pop("tree", None))])
    for name, scope in scopes.items():
        _resolve_parents(scope)
        for id, thread in ({name: scope} if name is not None else _by_thread(scope)).items():
            if tree := _tree(id, thread, source):
                yield tree


def _add(post: Post, scope: dict[str, Post]) -> None:
    id = post.record["id"] = _as_id(post.record.get("id"))
    if id is None:
        raise ArguendoError("a post in a thread needs an id")
    if scope.setdefault(id, post).record != post.record:
        raise ArguendoError(f"an earlier post has the same id, {id}")


def _as_id(value: object) -> str | None:
    return None if value in (None, "") else str(value)


def _bare(id: str) -> str:
    """Without Reddit's prefix, and the ".0" that pandas adds in a column with gaps."""
    return re.sub(r"^(\d+)\.0$", r"\1", _REDDIT_PREFIX.sub("", id.strip()))


def _resolve_parents(scope: dict[str, Post]) -> None:
    by_bare_id = {_bare(id): id for id in scope}
    for _, record, _ in scope.values():
        parent = _as_id(record.get("parent"))
        if parent is not None and parent not in scope:
            bare = _bare(parent)
            parent = by_bare_id.get(bare, None if bare.lower() in _NO_PARENT else bare)
        record["parent"] = parent


def _by_thread(scope: dict[str, Post]) -> dict[str, dict[str, Post]]:
    thread_of: dict[str, str] = {}
    threads: dict[str, dict[str, Post]] = defaultdict(dict)
    for id, post in scope.items():
        trail: set[str] = set()
        top = id
        while top in scope and top not in thread_of and top not in trail:
            trail.add(top)
            record = scope[top].record
            # Reddit names the thread in `link_id`, which still holds where a parent is gone.
            top = _as_id(record.get("link_id")) or record["parent"] or top
        thread_of.update(dict.fromkeys(trail, thread_of.get(top, _bare(top))))
        threads[thread_of[id]][id] = post
    return threads


def _tree(id: str, posts: dict[str, Post], source: Source) -> Tree | None:
    keys: dict[str, Any] = {"id": id}
    for place, record, _ in posts.values():
        if isinstance(record.get(TREE_KEYS), dict):
            keys |= record.pop(TREE_KEYS)
        split = record.pop("split", None)
        if split and keys.setdefault("split", split) != split:
            raise source.error(f"the tree {id} is in both {keys['split']} and {split}", place)
        record["text"] = _text_of(record)
    kept = {id: post for id, post in posts.items() if post.record["text"].strip() not in _DELETED}
    source.left_out["deleted or empty posts"] += len(posts) - len(kept)
    claims = []
    for place, record, other_keys in kept.values():
        if record["parent"] is not None and record["parent"] not in kept:
            source.left_out["links to missing parents, whose replies are now theses"] += 1
            record |= {"missing_parent": record["parent"], "parent": None}
            record |= {"stance": None, "more_specific": None}
        if isinstance(record.get("stance"), str):
            record["stance"] = record["stance"].strip().lower() or None
        with source.at(place):
            claims.append(Claim.model_validate(other_keys | record))
    with source.at(next(iter(posts.values())).place):
        return Tree.model_validate(keys | {"claims": claims}) if claims else None


def _text_of(record: dict[str, Any]) -> str:
    """A first post on Reddit has a title, and perhaps no other text."""
    text = str(record["text"] or "")
    if record["parent"] is None and text.strip() in _DELETED:
        return str(record.get("title") or "")
    return text
