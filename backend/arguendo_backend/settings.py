"""Where the backend keeps its state, whom it talks to, and how it paces its work."""

import ipaddress
import re
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from dotenv import dotenv_values
from platformdirs import user_data_path
from pydantic import Field, SecretStr, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

PREFIX = "ARGUENDO_"
USER = "arguendo"  # For basic authentication.


class Settings(BaseSettings):
    """Each field is also an `ARGUENDO_*` variable."""

    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True)

    home: Path = user_data_path("arguendo")
    host: str = "127.0.0.1"
    port: int = Field(default=9090, ge=1, le=65535)
    password: SecretStr | None = None
    backend_url: str | None = None  # Where Label Studio finds us, if not at host and port.

    label_studio_url: str | None = None
    label_studio_token: SecretStr | None = None
    label_studio_port: int = Field(default=8080, ge=1, le=65535)  # For `up`.
    label_studio_executable: Path | None = None  # For `up`, which otherwise installs one.

    ray_address: str | None = None  # The head of a Ray cluster that runs the models.

    window: int = Field(default=20, ge=1)  # Tasks kept ready in each project.
    order: Literal["auto", "doubt", "random"] = "auto"  # Of the training tasks in the queue.
    candidates: int = Field(default=8, ge=1)  # Tasks scored for each one that is chosen.
    patience: float = Field(default=10, ge=0)  # Seconds that an open task waits for objections.
    patience_unconnected: float = Field(default=45, ge=0)
    retrain_after: int = Field(default=25, ge=1)
    min_dev: int = Field(default=10, ge=1)
    train_objections: bool = False  # Takes a second copy of the generator, and wants a GPU.
    grace_hours: float = Field(default=48, ge=0)  # Label Studio reserves an open task for 24.

    @field_validator("home")
    @classmethod
    def _expand_home(cls, home: Path) -> Path:
        return home.expanduser().absolute()

    @field_validator("backend_url", "label_studio_url")
    @classmethod
    def _check_url(cls, url: str | None) -> str | None:
        if url and not url.startswith(("http://", "https://")):
            raise ValueError("must start with http:// or https://")
        if url and "@" in urlsplit(url).netloc:  # Addresses appear in logs and exports.
            raise ValueError("must not hold a user name or password")
        return url and url.rstrip("/")

    @field_validator("label_studio_token")
    @classmethod
    def _check_token(cls, token: SecretStr | None) -> SecretStr | None:
        """The HTTP client would quote a malformed token in its error."""
        if token is None:
            return None
        if not re.fullmatch(r"[!-~]+", bare := token.get_secret_value().strip()):
            raise ValueError("must be the token alone, with no spaces in it")
        return SecretStr(bare)

    @classmethod
    def load(cls, **flags: Any) -> Self:
        """Read flags, then variables, and fall back on the Label Studio that `up` started."""
        given = {name: value for name, value in flags.items() if value is not None}
        settings = cls(**given)
        if settings.label_studio_url or settings.label_studio_token:
            return settings  # An address and a token never come from different places.
        saved = dotenv_values(settings.login_file)
        for name in cls.model_fields.keys() - settings.model_fields_set:
            if value := saved.get(PREFIX + name.upper()):
                given[name] = value
        return cls(**given)

    @property
    def login_file(self) -> Path:
        return self.home / "login.env"

    @property
    def address(self) -> str:
        """The backend's address as Label Studio should call it."""
        host = "127.0.0.1" if self.host in ("0.0.0.0", "::") else self.host
        return self.backend_url or f"http://{f'[{host}]' if ':' in host else host}:{self.port}"


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def is_local(url: str) -> bool:
    return is_loopback(urlsplit(url).hostname)
