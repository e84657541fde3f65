"""Which generator `auto` means on this hardware."""

import logging

from arguendo.models.hardware import GIGABYTE, Hardware

# With their number of parameters. The first whose weights fit is the default.
CARD_MODELS = {"Qwen/Qwen2.5-7B-Instruct": 7.6e9}
SMALL_MODELS = {
    "HuggingFaceTB/SmolLM3-3B": 3.1e9,
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": 1.7e9,
    "HuggingFaceTB/SmolLM2-360M-Instruct": 0,
}
CARD_SHARE = 0.6
OTHER_WORK_BYTES = 8 * GIGABYTE  # Label Studio, the encoders and training need this much beside it.
MOST_BYTES_A_TOKEN = 7 * GIGABYTE  # A processor reads all of the weights for each token.
logger = logging.getLogger(__name__)


def default_generator(hardware: Hardware) -> str:
    name = fitting_generators(hardware)[0]
    if name != next(iter(_sizes(hardware))):
        gigabytes = hardware.memory / GIGABYTE
        logger.warning("With %.0f GB of memory, the generator is the smaller %s.", gigabytes, name)
    return name


def fitting_generators(hardware: Hardware) -> list[str]:
    """The best first."""
    room = CARD_SHARE * hardware.memory if hardware.is_card else hardware.memory - OTHER_WORK_BYTES
    return [name for name, size in _sizes(hardware).items() if size <= max(room, 0)]


def _sizes(hardware: Hardware) -> dict[str, float]:
    """The bytes of each model that is quick enough here."""
    weight_bytes = 1 if hardware.precision == "int8" else hardware.dtype.itemsize
    sizes = {name: weights * weight_bytes for name, weights in (CARD_MODELS | SMALL_MODELS).items()}
    if hardware.is_card:
        return sizes
    return {name: sizes[name] for name in SMALL_MODELS if sizes[name] <= MOST_BYTES_A_TOKEN}
