"""An adapter folder: peft's two files, and `arguendo.json`, which says how to read the head."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

import torch
from peft import LoraConfig
from pydantic import BaseModel
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from arguendo.errors import ArguendoError
from arguendo.names import StanceModel, TaskName

MANIFEST = "arguendo.json"
WEIGHTS = "adapter_model.safetensors"
PEFT_PREFIX = "base_model.model."


class Manifest(BaseModel):
    format: Literal[1] = 1
    task: TaskName
    base_model: str
    base_fingerprint: str  # Names change when a model is copied, and stay when it is revised.
    on_large_encoder: bool = False
    labels: list[str] = []
    outputs: list[str] = []  # One name for each row of the head.
    stance_model: StanceModel | None = None  # For stance, none means parity.
    reads_passages: bool = False  # For sufficiency: the words between suggested spans too.
    temperature: float = 1.0
    training: dict[str, Any] = {}

    @classmethod
    def read(cls, folder: Path) -> Self:
        with _reading(folder):
            return cls.model_validate_json((folder / MANIFEST).read_bytes())


@dataclass
class AdapterFiles:
    manifest: Manifest
    config: LoraConfig
    weights: dict[str, Tensor]

    @classmethod
    def read(cls, folder: Path) -> Self:
        manifest = Manifest.read(folder)
        with _reading(folder):
            config = LoraConfig.from_json_file(folder / "adapter_config.json")
            weights = load_file(folder / WEIGHTS)
        return cls(
            manifest,
            # An older peft warns of every option that it does not know, even an unused one.
            LoraConfig.from_peft_type(**{k: v for k, v in config.items() if v is not None}),
            {name.removeprefix(PEFT_PREFIX): weight for name, weight in weights.items()},
        )

    def write(self, folder: Path) -> None:
        with written_whole(folder) as draft:
            self.config.base_model_name_or_path = self.manifest.base_model
            self.config.save_pretrained(str(draft))
            halved = {
                PEFT_PREFIX + name: weight.detach().to("cpu", torch.float16).contiguous()
                for name, weight in self.weights.items()
            }
            (draft / WEIGHTS).write_bytes(save(halved, metadata={"format": "pt"}))
            (draft / MANIFEST).write_text(self.manifest.model_dump_json(indent=2) + "\n", "utf-8")


@contextmanager
def written_whole(folder: Path) -> Iterator[Path]:
    """An empty draft, which becomes the folder unless the block fails."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".partial-") as scratch:
        draft = Path(scratch) / folder.name
        draft.mkdir()
        yield draft
        draft.rename(folder)


@contextmanager
def _reading(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, SafetensorError) as error:
        raise ArguendoError(f"{folder} is not a usable adapter: {error}") from error
