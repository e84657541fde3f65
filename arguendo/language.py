"""Recognise text that the English models cannot read."""

from functools import cache

from py3langid.langid import MODEL_FILE, LanguageIdentifier

SAMPLE_CHARACTERS = 2000
# Short English texts often look slightly more like another language, so demand clear odds.
FOREIGN_ODDS = 200


def foreign_language(text: str) -> str | None:
    """The code of the text's language, if that is clearly not English."""
    ranking = _identifier().rank(text[:SAMPLE_CHARACTERS])
    language, probability = ranking[0]
    return str(language) if probability > FOREIGN_ODDS * dict(ranking)["en"] else None


@cache
def _identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
