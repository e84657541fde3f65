"""Which models run, and where. Each field is also an `ARGUENDO_*` variable."""

from pathlib import Path
from typing import Literal

from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

DEFAULT_ENCODER = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
LARGE_ENCODER = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
STARTERS = Path(__file__).parent / "starters"

Precision = Literal["auto", "float32", "bfloat16", "float16", "int8"]


class ModelSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="ARGUENDO_", env_ignore_empty=True)

    encoder: str = DEFAULT_ENCODER
    large_encoder: str = LARGE_ENCODER  # For the adapters that ask for it, as the verdict's does.
    starters: Path = STARTERS  # Holds one adapter folder for each task.
    device: str = "auto"
    precision: Precision = "auto"
    gpu_memory: float | None = Field(default=None, gt=0)  # Gigabytes of a card, for one process.

    generator: str = "auto"  # A model's name or folder, or its name on `generator_url`.
    generator_url: str | None = None  # An OpenAI-compatible server, up to and including /v1.
    generator_key: SecretStr | None = None
    generator_timeout: float = Field(default=120, gt=0)

    verdict: Literal["adapter", "casa"] = "adapter"
    situations: int = Field(default=3, ge=1, le=9)
    seed: int = 0
