"""Many LoRA adapters on one base model."""

import copy
import itertools
import warnings
from dataclasses import dataclass
from pathlib import Path

import torch
from peft import LoraConfig, functional
from torch import Tensor, nn

from arguendo.errors import ArguendoError
from arguendo.models.adapter import AdapterFiles, Manifest
from arguendo.models.loading import Checkpoint
from arguendo.names import TaskName

HEAD_PREFIX = "classifier."
MOST_LOADED = 100


@dataclass(eq=False)
class Adapter:
    """An adapter that is attached to a model."""

    name: str
    manifest: Manifest
    config: LoraConfig
    head: nn.Linear | None  # A generator's adapter has none.
    learning: bool = False  # Its weights change, so nothing made with them can be kept.


class AdaptedModel:
    """A frozen model with adapters that are loaded on first use and switched for each call."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.name = checkpoint.name
        self.model = checkpoint.model
        self.fingerprint = checkpoint.fingerprint
        self.device: torch.device = self.model.device
        self._loaded: dict[tuple[Path, TaskName], Adapter] = {}
        self._names = (f"adapter{number}" for number in itertools.count())
        self._active: Adapter | None = None

    def adapter(self, folder: Path, task: TaskName) -> Adapter:
        adapter = self._loaded.pop((folder, task), None) or self.attach(self.read(folder, task))
        self._loaded[folder, task] = adapter
        if len(self._loaded) > MOST_LOADED:
            self.detach(self._loaded.pop(next(iter(self._loaded))))
        return adapter

    def read(self, folder: Path, task: TaskName) -> AdapterFiles:
        files = AdapterFiles.read(folder)
        if files.manifest.task != task:
            raise ArguendoError(f"{folder} is an adapter for {files.manifest.task}, not {task}.")
        if files.manifest.base_fingerprint != self.fingerprint:
            raise ArguendoError(
                f"{folder} was made for another base model, {files.manifest.base_model}, whose "
                f"weights differ from those of {self.name}. Use that model, or train again."
            )
        return files

    def attach(self, files: AdapterFiles) -> Adapter:
        """Add an adapter. Weights that the files lack start as peft makes them."""
        name = next(self._names)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Already found a `peft_config`")
            functional.inject_adapter_in_model(copy.deepcopy(files.config), self.model, name)
        if lora := {key: weight for key, weight in files.weights.items() if "lora_" in key}:
            functional.set_peft_model_state_dict(self.model, lora, name)
        head = None
        if files.manifest.outputs:
            weight, bias = (files.weights[HEAD_PREFIX + part] for part in ("weight", "bias"))
            head = nn.Linear(weight.shape[1], len(weight), device=self.device)
            head.load_state_dict({"weight": weight, "bias": bias})
        adapter = Adapter(name, files.manifest, files.config, head)
        self._active = None
        self.activate(adapter)
        return adapter

    def detach(self, adapter: Adapter) -> None:
        self.activate(None)
        functional.delete_adapter(self.model, adapter.name, prefix="lora_")
        del self.model.peft_config[adapter.name]

    def activate(self, adapter: Adapter | None) -> None:
        if adapter is not self._active:
            functional.set_adapter(self.model, [adapter.name] if adapter else [])
            self._active = adapter

    def trainable(self, adapter: Adapter) -> list[nn.Parameter]:
        """The adapter's LoRA weights, in float32 so that small updates are not rounded away."""
        adapter.learning = True
        functional.cast_adapter_dtype(self.model, adapter.name)
        return [w for key, w in self.model.named_parameters() if f".{adapter.name}." in key]

    def snapshot(self, adapter: Adapter) -> AdapterFiles:
        weights: dict[str, Tensor] = functional.get_peft_model_state_dict(
            self.model, adapter_name=adapter.name, save_embedding_layers=False
        )
        if adapter.head:
            weights |= adapter.head.state_dict(prefix=HEAD_PREFIX)
        copies = {key: weight.detach().clone() for key, weight in weights.items()}
        return AdapterFiles(adapter.manifest.model_copy(), adapter.config, copies)
