"""The examples of `arguendo up`: a folder of texts for each template."""

from pathlib import Path

from arguendo.document import Document
from arguendo.names import TemplateName
from arguendo_exports import read

TITLES: dict[TemplateName, str] = {
    "argument": "Demo: short arguments",
    "essay": "Demo: essays",
    "tree": "Demo: debate trees",
}


def documents(template: TemplateName) -> list[Document]:
    return [document.unlabelled() for document in read([Path(__file__).parent / template])]
