"""Checks on a sentence that the generator has drafted."""

import re
from collections.abc import Sequence

import sentencex
import torch
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from arguendo.tasks.base import Run
from arguendo.tasks.sufficiency.argument import Argument

FEWEST_NEW_WORDS = 3
MOST_SENTENCES = 2
MOST_CHARACTERS = 400
STEM_LETTERS = 5
# "Just because it is so does not necessarily mean…" has many words, and nothing in them.
HEDGES = "just does did mean means necessarily inherently maybe possible factor factors"
EMPTY_WORDS = ENGLISH_STOP_WORDS | set(HEDGES.split())
GRANT = re.compile(r"^Even (if|though) [^,]*,")  # It only repeats the writer's reason.
# These talk about the argument, where a draft should talk about the world.
META_WORDS = re.compile(
    r"\b(premise|conclusion|argument|fallac|reasoning|statement|the (?:claim|evidence|writer))",
    re.IGNORECASE,
)


def is_sentence(text: str) -> bool:
    """One or two, and not cut off."""
    ended = text.rstrip("\"'”’)").endswith((".", "!"))
    short = len(text) <= MOST_CHARACTERS and len(sentencex.segment("en", text)) <= MOST_SENTENCES
    return ended and short and bool(stems(text))


def is_well_formed(text: str, argument: Argument) -> bool:
    """Whole sentences that say something new, which a bare negation or a restatement does not."""
    given = f"{argument.grounds} {argument.conclusion}".lower()
    return (
        is_sentence(text)
        and len(stems(GRANT.sub("", text)) - stems(given)) >= FEWEST_NEW_WORDS
        and all(word.lower() in given for word in META_WORDS.findall(text))
    )


@torch.no_grad()
def stances(pairs: Sequence[tuple[str, str]], run: Run) -> list[dict[str, float]]:
    """The probability of each stance, for pairs of a text and the claim that it answers."""
    # The starter, since a project's own adapter may have learned to read whole paths.
    starters = Run(run.models, ())
    encoder, adapter = starters.encoder("stance"), starters.adapter("stance")
    outputs = encoder.run([encoder.tokenizer.pair(*pair)[0] for pair in pairs], adapter, "sequence")
    chances = (adapter.chances(logits).tolist() for logits in outputs)
    return [dict(zip(adapter.manifest.outputs, row, strict=True)) for row in chances]


def denies_premise(text: str, argument: Argument, run: Run) -> bool:
    """NLI often sees a contradiction one way round only, and a real one holds both ways."""
    if not argument.premises:
        return False
    both_ways = run.models.encoder.nli([(text, argument.grounds), (argument.grounds, text)])
    return all(judgement["contradiction"] > 0.5 for judgement in both_ways)


def stems(text: str) -> set[str]:
    words = re.findall(r"[^\W\d]{3,}|\d+", text.lower().replace("n't", ""))
    return {word[:STEM_LETTERS].rstrip("s") for word in words if word not in EMPTY_WORDS}
