"""Load a checkpoint, from safetensors only and with no remote code."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
import transformers
from huggingface_hub.utils.tqdm import enable_progress_bars
from safetensors import SafetensorError
from torch import nn

from arguendo.errors import ArguendoError
from arguendo.models import int8
from arguendo.models.hardware import Hardware, out_of_memory


@dataclass
class Checkpoint:
    name: str
    model: Any
    tokenizer: Any
    fingerprint: str


def load_checkpoint(auto_class: Any, name: str) -> Checkpoint:
    """A frozen model as it is stored, and its tokenizer."""
    options = {"trust_remote_code": False}
    load_model = partial(auto_class.from_pretrained, name, dtype="auto", use_safetensors=True)
    load_tokenizer = partial(transformers.AutoTokenizer.from_pretrained, name)
    transformers.logging.disable_progress_bar()
    enable_progress_bars()  # Only downloads take long enough for one.
    try:
        try:  # The cache first: a dead network costs minutes, and a new revision the adapters.
            model = load_model(local_files_only=True, **options)
            tokenizer = load_tokenizer(local_files_only=True, **options)
        except (OSError, ValueError):
            tokenizer = load_tokenizer(**options)  # Before the weights, which then vouch for it.
            model = load_model(**options)
    except (OSError, ValueError, SafetensorError) as error:
        raise ArguendoError(f"Cannot load the model {name}: {error}") from error
    return Checkpoint(name, model.eval().requires_grad_(False), tokenizer, _fingerprint(model))


def place(checkpoint: Checkpoint, hardware: Hardware, in_int8: Callable[[str], bool]) -> None:
    """Put the model on the device, in its precision. `in_int8` picks layers by their names."""
    table = checkpoint.model.get_input_embeddings()
    if hardware.precision == "int8":
        if checkpoint.model.get_output_embeddings():  # It may share the table, and is discarded.
            table.weight = nn.Parameter(table.weight.clone(), requires_grad=False)
        # The table stays as it is stored, so only the rows that are looked up take memory.
        table.register_forward_hook(lambda _, __, rows: rows.to(hardware.dtype))
        int8.quantize(checkpoint.model, in_int8)
    try:
        # Buffers keep their precision: rotary frequencies are wrong in less than float32.
        for weight in checkpoint.model.parameters():
            if hardware.precision != "int8" or weight is not table.weight:
                weight.data = weight.data.to(hardware.device, hardware.dtype)
        checkpoint.model.to(hardware.device)
    except torch.OutOfMemoryError:
        raise out_of_memory(checkpoint.name) from None


def _fingerprint(model: Any) -> str:
    """Rounded, so that a copy of the model that was saved in bfloat16 has the same."""
    last_weights = list(model.parameters())[-2:]
    rounded = torch.cat([w.flatten()[:4096] for w in last_weights]).bfloat16().float()
    return hashlib.sha256(rounded.numpy().tobytes()).hexdigest()[:16]
