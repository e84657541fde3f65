"""The templates of the data card and the HTML page."""

from jinja2 import Environment, PackageLoader, StrictUndefined, Template, select_autoescape

_ENVIRONMENT = Environment(
    loader=PackageLoader("arguendo_exports"),
    autoescape=select_autoescape(),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)


def template(name: str) -> Template:
    return _ENVIRONMENT.get_template(name)
