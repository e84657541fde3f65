"""The labelling configs that ship, with their guidelines for annotators."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import get_args
from xml.sax.saxutils import escape, quoteattr

from arguendo.errors import ArguendoError
from arguendo.names import CONCLUSION, PREMISE, TemplateName
from arguendo_label_config.vocabulary import fold

TEMPLATE_NAMES: tuple[TemplateName, ...] = get_args(TemplateName)

_FOLDER = Path(__file__).parent / "templates"
_FURTHER_COLOURS = ("#a855f7", "#14b8a6", "#ec4899", "#84cc16", "#94a3b8")


@dataclass(frozen=True)
class Template:
    name: TemplateName
    config: str  # XML, for a project's `label_config`.
    guidelines: str  # HTML, for its `expert_instruction`.


def load_template(name: str, span_labels: Iterable[str] = ()) -> Template:
    """A template, with a further label for each of `span_labels` that it lacks."""
    if name not in TEMPLATE_NAMES:
        raise ArguendoError(f"There is no template {name}. Choose {', '.join(TEMPLATE_NAMES)}.")
    config, guidelines, style = (
        (_FOLDER / file).read_text(encoding="utf-8")
        for file in (f"{name}.xml", f"{name}.html", "style.css")
    )
    further = [
        x for x in dict.fromkeys(span_labels) if fold(x) not in map(fold, (PREMISE, CONCLUSION))
    ]
    labels = "".join(
        f'  <Label value={quoteattr(label)} background="{colour}"/>\n    '
        for label, colour in zip(further, cycle(_FURTHER_COLOURS))
    )
    config = config.replace("</Labels>", f"{labels}</Labels>", 1)
    config = config.replace("<Style/>", f"<Style>\n{escape(style)}</Style>", 1)
    return Template(name, config, guidelines)
