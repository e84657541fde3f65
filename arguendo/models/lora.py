"""Many LoRA adapters on one base model."""

import copy
import itertools
import warnings
from dataclasses import dataclass
from pathlib import Path

import torch
from peft import LoraConfig, functional
from peft.tuners.lora import LoraLayer
from torch import Tensor, nn

from arguendo.errors import ArguendoError
from arguendo.models.adapter import AdapterFiles, Manifest
from arguendo.models.loading import Checkpoint
from arguendo.models.path_reader import PathReader
from arguendo.names import TaskName

HEAD_PREFIX = "classifier."
READER_PREFIX = "path_reader."
MOST_LOADED = 100


@dataclass(eq=False)
class Adapter:
    """An adapter that is attached to a model."""

    name: str
    manifest: Manifest
    config: LoraConfig
    head: nn.Linear | None  # A generator's adapter has none.
    path_reader: PathReader | None = None
    learning: bool = False  # Its weights change, so nothing made with them can be kept.

    def chances(self, logits: Tensor) -> Tensor:
        """Calibrated probabilities, along the last dimension."""
        return (logits / self.manifest.temperature).softmax(-1)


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
        self._lora_layers: list[LoraLayer] = []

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
        if files.manifest.stance_model == "hierarchical":
            adapter.path_reader = reader = PathReader(len(weight), len(files.manifest.labels))
            fresh = reader.state_dict()
            reader.load_state_dict(
                {k: files.weights.get(READER_PREFIX + k, fresh[k]) for k in fresh}
            )
        self._lora_layers = [m for m in self.model.modules() if isinstance(m, LoraLayer)]
        self._active = None
        self.activate(adapter)
        return adapter

    def detach(self, adapter: Adapter) -> None:
        self.activate(None)
        functional.delete_adapter(self.model, adapter.name, prefix="lora_")
        del self.model.peft_config[adapter.name]

    def activate(self, adapter: Adapter | None) -> None:
        if adapter is not self._active:
            # peft's `set_adapter` visits the weights of every adapter, which slows each call.
            for layer in self._lora_layers:
                layer._active_adapter = [adapter.name] if adapter else []
            self._active = adapter

    def trainable(self, adapter: Adapter) -> list[nn.Parameter]:
        """The adapter's LoRA weights, in float32 so that small updates are not rounded away."""
        adapter.learning = True
        functional.cast_adapter_dtype(self.model, adapter.name)
        weights = self.model.named_parameters()
        return [w.requires_grad_() for key, w in weights if f".{adapter.name}." in key]

    def snapshot(self, adapter: Adapter) -> AdapterFiles:
        weights: dict[str, Tensor] = functional.get_peft_model_state_dict(
            self.model, adapter_name=adapter.name, save_embedding_layers=False
        )
        if adapter.head:
            weights |= adapter.head.state_dict(prefix=HEAD_PREFIX)
        if adapter.path_reader:
            weights |= adapter.path_reader.state_dict(prefix=READER_PREFIX)
        copies = {key: weight.detach().clone() for key, weight in weights.items()}
        return AdapterFiles(adapter.manifest.model_copy(), adapter.config, copies)
