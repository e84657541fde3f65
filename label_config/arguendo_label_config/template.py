"""The labelling configs that ship, with their guidelines for annotators."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import get_args
from xml.sax.saxutils import quoteattr

from arguendo.errors import ArguendoError
from arguendo.names import CONCLUSION, PREMISE, TemplateName
from arguendo_label_config.vocabulary import fold

TEMPLATE_NAMES: tuple[TemplateName, ...] = get_args(TemplateName)

_FOLDER = Path(__file__).parent / "templates"
_STYLE_FILE = re.compile(r"(?<=<Style>)\w+\.css(?=</Style>)")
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
    built_in = {fold(PREMISE), fold(CONCLUSION)}
    further = [label for label in dict.fromkeys(span_labels) if fold(label) not in built_in]
    labels = "".join(
        f'  <Label value={quoteattr(label)} background="{colour}"/>\n    '
        for label, colour in zip(further, cycle(_FURTHER_COLOURS))
    )
    config = _STYLE_FILE.sub(lambda file: f"\n{_read(file[0])}", _read(f"{name}.xml"))
    return Template(name, config.replace("</Labels>", f"{labels}</Labels>"), _read(f"{name}.html"))


def _read(file: str) -> str:
    return (_FOLDER / file).read_text(encoding="utf-8")
