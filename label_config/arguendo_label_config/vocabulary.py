"""What teams call things, and what that means to us. Earlier spellings win over later ones."""

from collections.abc import Mapping

from arguendo.names import ATTACKS, CONCLUSION, PREMISE, SUPPORTS

Vocabulary = Mapping[str, str]  # Our name -> its spellings, folded and separated by spaces.

SUFFICIENT = "sufficient"
INSUFFICIENT = "insufficient"
NO_ARGUMENT = "not an argument"
CHECKED = "checked"
EQUAL = "equal"

SPANS: Vocabulary = {
    PREMISE: "premise premises reason reasons evidence grounds ground justification data",
    CONCLUSION: "conclusion conclusions claim claims majorclaim mainclaim thesis standpoint",
}
RELATIONS: Vocabulary = {
    SUPPORTS: "supports support supporting pro for inference",
    ATTACKS: "attacks attack attacking opposes oppose rebuts rebuttal con against conflict",
}
VERDICTS: Vocabulary = {
    SUFFICIENT: "sufficient suffices sufficientlysupported wellsupported enough",
    INSUFFICIENT: "insufficient notsufficient insufficientlysupported unsupported notenough",
}
NO_ARGUMENTS: Vocabulary = {
    NO_ARGUMENT: "notanargument noargument nonargument nonargumentative notargumentative"
}
CHECKS: Vocabulary = {CHECKED: "checked verdictchecked reviewed verified confirmed"}
CHECKED_SPANS: Vocabulary = {CHECKED: "checkedconclusion checkedclaim checked"}
STANCES: Vocabulary = {
    "pro": "pro supports support supporting for favor favour infavor infavour agrees agree",
    "con": "con opposes oppose opposing attacks attack against contra disagrees disagree",
    "neither": "neither neutral none unrelated nostance",
}
SPLITS: Vocabulary = {"train": "train training", "dev": "dev val valid validation", "test": "test"}

# The texts of a comparison. A choice of the more specific one is spelled like the text it names.
TREE_TEXTS: Vocabulary = {
    "claim": "claim child childclaim descendant reply response comment argument text",
    "ancestor": "ancestor parent parentclaim parenttext target topic thesis motion post",
    "path": "path context thread",
    "between": "between",
}
PAIR_TEXTS: Vocabulary = {
    "first": "first a claima texta claim1 text1 firstclaim left",
    "second": "second b claimb textb claim2 text2 secondclaim right",
}
_EQUAL = "equal equallyspecific equally same tie neither"
TREE_SPECIFICITY: Vocabulary = {
    "claim": f"morespecific more {TREE_TEXTS['claim']}",
    "ancestor": f"lessspecific moregeneral less {TREE_TEXTS['ancestor']}",
    EQUAL: _EQUAL,
}
PAIR_SPECIFICITY: Vocabulary = {**PAIR_TEXTS, EQUAL: _EQUAL}

# Yes and No mean something only under a control whose name asks the question.
YES_AND_NO = {
    "sufficient issufficient sufficiency": (SUFFICIENT, INSUFFICIENT),
    "insufficient isinsufficient": (INSUFFICIENT, SUFFICIENT),
    "morespecific ismorespecific": ("claim", "ancestor"),
}
OBJECTION_NAMES = ("objection", "counter", "rebuttal")

# All that a label map may say about a tag of each kind.
CLOSED: Mapping[str, Vocabulary] = {
    "choices": {
        **VERDICTS,
        **NO_ARGUMENTS,
        **CHECKS,
        **STANCES,
        **TREE_SPECIFICITY,
        **PAIR_SPECIFICITY,
    },
    "text": {**TREE_TEXTS, **PAIR_TEXTS},
    "textarea": {"objection": "objection"},
}


def fold(name: str) -> str:
    """A name without case, spaces or punctuation."""
    return "".join(filter(str.isalnum, name.casefold()))


def meaning_of(name: str, vocabulary: Vocabulary) -> str | None:
    folded = fold(name)
    return next((ours for ours, known in vocabulary.items() if folded in known.split()), None)
