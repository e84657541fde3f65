"""Negate a sentence. Where scope is in doubt, "It is not true that" is clumsy but right."""

import re

from arguendo.tasks.sufficiency.argument import as_sentence, continuing

DENIAL = "It is not true that "
# The opposite of a sentence that starts with one of these.
QUANTIFIERS = {
    "not all": "all",
    "not every": "every",
    "not everyone": "everyone",
    "all": "not all",
    "every": "not every",
    "everyone": "not everyone",
    "everybody": "not everybody",
    "everything": "not everything",
    "no one": "someone",
    "nobody": "somebody",
    "nothing": "something",
    "none of": "some of",
    "no": "some",
    "some of": "none of",
    "some": "no",
    "someone": "no one",
    "something": "nothing",
}
# "Must not" forbids, and "may not" only doubts, so neither is the opposite of its modal.
MODALS = {
    "must": "need not",
    "must not": "may",
    "need not": "must",
    "may": "cannot",
    "might": "cannot",
    "can": "cannot",
    "can not": "can",
}
CONTRACTIONS = {"can't": "can not", "cannot": "can not", "won't": "will not", "shan't": "shall not"}

QUANTIFIER = re.compile(rf"({'|'.join(QUANTIFIERS)}) ", re.IGNORECASE)
AUXILIARY = re.compile(
    r"(?<= )(am|is|are|was|were|will|would|shall|should|can|could|must|may|might"
    r"|(?:do|does|did|has|have|had|need)(?= not))( not| never| always)?(?= )"
)
UNCLEAR_SCOPE = re.compile(
    r"[,;:.!?] |\b(if|unless|when|because|and|or|but|that|which|who|what|only|any\w*|ever|either"
    r"|neither|nor|no|not|never|none|nothing|nobody|hardly|rarely|few|many|most|some\w*|all"
    r"|every\w*|several|often|usually|probably|also|too|still|already"
    r"|says?|said|thinks?|thought|believes?|knows?|shows?)\b",
    re.IGNORECASE,
)
LONGEST_SUBJECT = 5  # Words. After a longer one, the auxiliary may belong to another clause.


def negate(sentence: str) -> str:
    sentence = as_sentence(sentence.replace("’", "'"))
    if sentence.startswith(DENIAL):
        return as_sentence(sentence.removeprefix(DENIAL))
    spelled = re.sub(
        r"\b\w+n't\b|\bcannot\b",
        lambda match: CONTRACTIONS.get(match[0], f"{match[0][:-3]} not"),
        sentence,
    )
    return as_sentence(
        _by_quantifier(spelled) or _by_auxiliary(spelled) or continuing(DENIAL, sentence)
    )


def _by_quantifier(sentence: str) -> str | None:
    match = QUANTIFIER.match(sentence)
    if not match or UNCLEAR_SCOPE.search(rest := sentence[match.end() :]):
        return None
    return f"{QUANTIFIERS[match[1].lower()]} {rest}"


def _by_auxiliary(sentence: str) -> str | None:
    if not (match := AUXILIARY.search(sentence)):
        return None
    subject, rest = sentence[: match.start()], sentence[match.end() :]
    if len(subject.split()) > LONGEST_SUBJECT or UNCLEAR_SCOPE.search(subject + rest):
        return None
    verb, adverb = match[1], match[2]
    if match[0] in MODALS:
        return subject + MODALS[match[0]] + rest
    if verb in MODALS:
        return None
    opposite = {None: " not", " not": "", " never": " sometimes", " always": " not always"}
    return subject + verb + opposite[adverb] + rest
