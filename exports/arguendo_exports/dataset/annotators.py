"""Who annotated: how options name them, and how the data set does."""

from collections.abc import Iterable, Mapping
from typing import Any

from arguendo.errors import ArguendoError
from arguendo_exports.losses import logger
from arguendo_exports.options import DatasetOptions

Json = dict[str, Any]


def user_of(annotation: Json) -> str:
    user = annotation.get("completed_by")
    return str((user.get("id") or user.get("email") if isinstance(user, dict) else user) or "?")


class Annotators:
    def __init__(
        self, annotations: Iterable[Json], options: DatasetOptions, emails: Mapping[int, str]
    ) -> None:
        # In order of first annotation, so that a newcomer changes nobody's pseudonym.
        self._emails: dict[str, str] = {}
        known = {str(id): email for id, email in emails.items()}
        for annotation in sorted(annotations, key=lambda each: each.get("id") or 0):
            user = user_of(annotation)
            self._emails.setdefault(user, known.get(user) or _email_in(annotation))
        self._names = {
            user: email or f"user-{user}" if options.real_names else f"annotator-{number}"
            for number, (user, email) in enumerate(self._emails.items(), 1)
        }
        self._emails |= known
        self._only = set(map(self._require, options.annotators))
        self._excluded = set(map(self._require, options.exclude_annotators))
        self.adjudicator = self._find(options.adjudicator) if options.adjudicator else None
        if options.adjudicator and not self.adjudicator and any(self._emails.values()):
            logger.warning("The adjudicator %s has annotated nothing.", options.adjudicator)
        elif options.adjudicator and self._emails:
            self._require(options.adjudicator)

    def name(self, user: str) -> str:
        return self._names[user]

    def admits(self, user: str) -> bool:
        return user not in self._excluded and (not self._only or user in self._only)

    def _find(self, wanted: str) -> str | None:
        wanted = str(wanted).strip().lower()
        names = ((user, {user, email.lower()}) for user, email in self._emails.items())
        return next((user for user, own in names if wanted in own), None)

    def _require(self, wanted: str) -> str:
        """A misspelt name must not let a pilot round through."""
        if user := self._find(wanted):
            return user
        known = (f"{user} ({email})" if email else user for user, email in self._emails.items())
        raise ArguendoError(f"there is no annotator {wanted}. The users are: {', '.join(known)}")


def _email_in(annotation: Json) -> str:
    """The API gives "Ada Lovelace ada@example.org, 3". An export may give a user, or only an id."""
    if isinstance(user := annotation.get("completed_by"), dict):
        return str(user.get("email") or "")
    words = str(annotation.get("created_username") or "").rpartition(",")[0].split()
    return words[-1] if words else ""
