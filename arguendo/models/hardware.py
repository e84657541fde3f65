"""The device to run on, the precision that it really has, and how much memory it has left."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import joblib
import psutil
import torch

from arguendo.errors import ArguendoError
from arguendo.models.allocator import keep_what_is_reused
from arguendo.settings import ModelSettings, Precision

T = TypeVar("T")
R = TypeVar("R")

GIGABYTE = 2**30
SPARE = GIGABYTE  # So much is kept, or each small call would have to claim its memory anew.
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


class Hardware:
    def __init__(self, settings: ModelSettings, smallest: bool = False) -> None:
        """`smallest` is for a model whose speed depends on the bytes of its weights."""
        self.device = _device(settings.device)
        self.precision = _precision(settings.precision, self.device, smallest)
        # With int8 weights, the states between layers are float32.
        self.dtype: torch.dtype = getattr(torch, self.precision.replace("int8", "float32"))
        self.is_card = self.device.type == "cuda"
        self.memory: int = _main_memory()
        keep_what_is_reused()
        # torch counts the host's cores, and threads beyond a container's quota stall the others.
        torch.set_num_threads(min(torch.get_num_threads(), joblib.cpu_count()))
        if self.is_card:
            whole = torch.cuda.get_device_properties(self.device).total_memory
            self.memory = min(whole, int((settings.gpu_memory or whole) * GIGABYTE))
            torch.cuda.set_per_process_memory_fraction(self.memory / whole, self.device.index)
            # cuDNN compiles its attention anew for every shape, and no two batches have the same.
            torch.backends.cuda.enable_cudnn_sdp(False)

    def fitting(self, item_bytes: int, on_cpu: int, at_most: int) -> int:
        """How many items to hold at once. A card gives them half of its free memory."""
        if not self.is_card:
            return on_cpu
        unclaimed = torch.cuda.mem_get_info(self.device)[0]
        within_reach = min(self.memory, unclaimed + torch.cuda.memory_reserved(self.device))
        free = within_reach - torch.cuda.memory_allocated(self.device)
        return max(1, min(at_most, free // 2 // item_bytes))


def in_halves(work: Callable[[Sequence[T]], list[R]], batch: Sequence[T]) -> list[R]:
    """`work(batch)`, or the results of its halves if the card runs out of memory."""
    try:
        return work(batch)
    except torch.OutOfMemoryError:
        pass  # The retry comes after this block, as the error keeps the batch's tensors alive.
    if len(batch) == 1:
        raise out_of_memory("one input")
    middle = len(batch) // 2
    return in_halves(work, batch[:middle]) + in_halves(work, batch[middle:])


def release_spare_memory() -> None:
    """torch keeps what its largest batch took, which other processes on the card then lack."""
    cards = range(torch.cuda.device_count() if torch.cuda.is_initialized() else 0)
    if any(torch.cuda.memory_reserved(n) - torch.cuda.memory_allocated(n) > SPARE for n in cards):
        torch.cuda.empty_cache()


def out_of_memory(subject: str) -> ArguendoError:
    return ArguendoError(
        f"The card has too little free memory for {subject}. Stop other programs on it, "
        "raise ARGUENDO_GPU_MEMORY, or set ARGUENDO_DEVICE=cpu."
    )


def _main_memory() -> int:
    limit = CONTAINER_LIMIT.read_text().strip() if CONTAINER_LIMIT.exists() else "max"
    total: int = psutil.virtual_memory().total
    return total if limit == "max" else min(total, int(limit))


def _device(wanted: str) -> torch.device:
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    available = ["cpu"]
    if accelerator:
        numbered = (f"{accelerator.type}:{n}" for n in range(torch.accelerator.device_count()))
        available = [accelerator.type, *numbered, "cpu"]
    if wanted not in ("auto", *available):
        raise ArguendoError(
            f"There is no device {wanted} here. Use one of: auto, {', '.join(available)}."
        )
    return torch.device(available[0] if wanted == "auto" else wanted)


def _precision(wanted: Precision, device: torch.device, smallest: bool) -> Precision:
    features = torch.cpu.get_capabilities() if device.type == "cpu" else {}
    if wanted == "int8" and not features.get("avx2"):
        raise ArguendoError(f"int8 needs an x86 processor with AVX2, and this is {device}.")
    if wanted != "auto":
        return wanted
    # Emulated bfloat16 is several times slower than float32.
    if device.type == "cuda":
        return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float16"
    if not smallest and (features.get("avx512_bf16") or features.get("amx_bf16")):
        return "bfloat16"
    return "int8" if features.get("avx2") else "float32"
