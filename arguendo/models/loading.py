"""Load a checkpoint on the best device, in the best precision that the hardware really has."""

from typing import Any

import torch
import transformers
from huggingface_hub.utils.tqdm import enable_progress_bars

from arguendo.errors import ArguendoError
from arguendo.settings import ModelSettings


def choose_device(settings: ModelSettings) -> torch.device:
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    if settings.device == "auto":
        return accelerator or torch.device("cpu")
    available = ["cpu", *([accelerator.type] if accelerator else [])]
    if settings.device.partition(":")[0] not in available:
        raise ArguendoError(
            f"There is no device {settings.device} here. Use one of: auto, {', '.join(available)}."
        )
    return torch.device(settings.device)


def choose_dtype(settings: ModelSettings) -> torch.dtype:
    if settings.precision != "auto":
        return {"float32": torch.float32, "bfloat16": torch.bfloat16}[settings.precision]
    # Emulated bfloat16 is several times slower than float32.
    match choose_device(settings).type:
        case "cuda":
            native = torch.cuda.is_bf16_supported(including_emulation=False)
        case "cpu":
            features = torch.cpu.get_capabilities()
            native = any(features.get(name) for name in ("avx512_bf16", "amx_bf16"))
        case _:
            native = False
    return torch.bfloat16 if native else torch.float32


def load_checkpoint(auto_class: Any, name: str, settings: ModelSettings) -> tuple[Any, Any]:
    """A frozen model and its tokenizer, from safetensors only and with no remote code."""
    options = {"trust_remote_code": False}
    transformers.logging.disable_progress_bar()
    enable_progress_bars()  # Only downloads take long enough for one.
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
        model = auto_class.from_pretrained(
            name, dtype=choose_dtype(settings), use_safetensors=True, **options
        )
    except (OSError, ValueError) as error:
        raise ArguendoError(f"Cannot load the model {name}: {error}") from error
    return model.to(choose_device(settings)).eval().requires_grad_(False), tokenizer
