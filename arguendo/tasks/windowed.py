"""What the tasks that read a whole text token by token have in common."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from torch import Tensor

from arguendo.document import Span, Text
from arguendo.models.encoder import Encoder
from arguendo.models.lora import Adapter
from arguendo.models.tokens import TokenizedText, blend


def token_outputs(
    documents: Sequence[Text], encoder: Encoder, adapter: Adapter
) -> Iterator[tuple[Text, TokenizedText, Tensor]]:
    """Each document with its tokens and one output a token, however long it is."""
    tokenizer = encoder.tokenizer
    texts = [tokenizer.text(document.text) for document in documents]
    windows = [tokenizer.windows(len(tokens.ids)) for tokens in texts]
    inputs = [
        tokenizer.wrap(tokens.ids[window.start : window.stop])
        for tokens, own in zip(texts, windows, strict=True)
        for window in own
    ]
    outputs = iter(encoder.run(inputs, adapter, "token"))
    for document, tokens, own in zip(documents, texts, windows, strict=True):
        if tokens.ids:
            yield document, tokens, blend(own, list(islice(outputs, len(own))))
        else:
            next(outputs)


def locate(document: Text, tokens: TokenizedText) -> list[tuple[Span, range]]:
    """The spans that cover any token, in text order, each with its tokens."""
    ordered = sorted(document.spans, key=lambda span: (span.start, span.end))
    located = [(span, tokens.covering(span.start, span.end)) for span in ordered]
    return [(span, covered) for span, covered in located if covered]


def overlapping(document: Text) -> tuple[str, str] | None:
    """The ids of two spans that share a character, if there are any."""
    pieces = sorted((start, end, span.id) for span in document.spans for start, end in span.pieces)
    clashes = ((a, b) for (_, end, a), (start, _, b) in pairwise(pieces) if start < end)
    return next(clashes, None)
