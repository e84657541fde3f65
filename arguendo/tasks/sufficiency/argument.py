"""Read single arguments, premises and a conclusion, out of a text's spans and links."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from arguendo.document import Relation, Span, Text, Verdict
from arguendo.names import ATTACKS, PREMISE, SUPPORTS, is_conclusion


@dataclass(frozen=True)
class Argument:
    premises: tuple[str, ...]
    conclusion: str

    @property
    def grounds(self) -> str:
        return " ".join(self.premises)

    @property
    def prose(self) -> str:
        return (
            continuing(f"{self.grounds} So ", self.conclusion) if self.premises else self.conclusion
        )

    @property
    def is_question(self) -> bool:
        """A question alone claims nothing. After premises, it is a rhetorical conclusion."""
        return not self.premises and self.conclusion.endswith("?")


def as_sentence(words: str) -> str:
    words = " ".join(words.split()).rstrip(",;:")
    return words[:1].upper() + words[1:] + ("" if words.endswith((".", "!", "?")) else ".")


def continuing(opening: str, sentence: str) -> str:
    first_word = sentence.split(" ", 1)[0].lower()
    if first_word in ENGLISH_STOP_WORDS and first_word != "i":  # Another word may be a name.
        sentence = sentence[0].lower() + sentence[1:]
    return opening + sentence


class Structure:
    """A text's arguments. Without a conclusion span, the whole text is one bare claim."""

    def __init__(self, document: Text) -> None:
        self._document = document
        self._spans = {span.id: span for span in document.spans}
        self._incoming: dict[str, list[Relation]] = defaultdict(list)
        for link in document.relations:
            self._incoming[link.target].append(link)
        judged = {verdict.conclusion for verdict in document.verdicts}
        self.conclusions = [
            span.id
            for span in document.spans
            if span.id in judged
            or is_conclusion(span.label)
            or (span.label != PREMISE and any(r.label == SUPPORTS for r in self._incoming[span.id]))
        ]

    def argument(self, conclusion: str | None) -> Argument:
        if conclusion is None and len(self.conclusions) != 1:
            return Argument((), as_sentence(self._document.text))
        conclusion = conclusion or self.conclusions[0]
        premises = sorted(
            (self._spans[id_] for id_ in self._for(conclusion)), key=lambda s: s.start
        )
        return Argument(
            tuple(map(self._sentence, premises)), self._sentence(self._spans[conclusion])
        )

    def passage(self) -> str | None:
        """All but the conclusion, if the text is one argument whose spans only a model has marked.

        The tagger drops lead-ins, hedges and asides, and much of a weak argument is in those.
        """
        if len(self.conclusions) != 1 or any(span.score is None for span in self._spans.values()):
            return None
        text, conclusion = self._document.text, self._spans[self.conclusions[0]]
        return " ".join(f"{text[: conclusion.start]}...{text[conclusion.end :]}".split())

    def _sentence(self, span: Span) -> str:
        """A span ends before its punctuation, but a question must stay a question."""
        asks = self._document.text.startswith("?", span.end)
        return as_sentence(self._document.words(span) + "?" * asks)

    def _for(self, conclusion: str) -> list[str]:
        """The spans on the conclusion's side. An answer to an attack is on its side too."""
        if not self._document.relations and self.conclusions == [conclusion]:
            return [id_ for id_ in self._spans if id_ != conclusion]
        in_favour = {conclusion: True}
        waiting = [conclusion]
        while waiting:
            for link in self._incoming[waiting.pop()]:
                if link.source not in in_favour:
                    in_favour[link.source] = in_favour[link.target] != (link.label == ATTACKS)
                    waiting.append(link.source)
        return [id_ for id_, favours in in_favour.items() if favours and id_ != conclusion]


def judged_arguments(document: Text) -> Iterator[tuple[Verdict, Argument]]:
    structure = Structure(document)
    for verdict in document.verdicts:
        yield verdict, structure.argument(verdict.conclusion)
