"""Which memory a process keeps for later, and which it gives back."""

import ctypes
import mmap
import os
import platform

from torch import Tensor

GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3


def keep_what_is_reused() -> None:
    # oneDNN keeps megabytes for each shape that it has seen, and few batches have the same.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")
    if GLIBC:  # Or each layer's states are returned and faulted in again, for a tenth of the time.
        GLIBC.mallopt(M_TRIM_THRESHOLD, 256 * 2**20)
        GLIBC.mallopt(M_MMAP_THRESHOLD, 32 * 2**20)


def discard(weight: Tensor) -> None:
    """Nothing may read the weight again.

    A checkpoint is one mapped file, whose pages stay resident while any of its weights is in use.
    With the allocator's holes, a generator would peak at three times its size in int8.
    """
    if GLIBC:
        start = weight.data_ptr() + -weight.data_ptr() % mmap.PAGESIZE
        pages = max(weight.data_ptr() + weight.nbytes - start, 0) // mmap.PAGESIZE
        size = ctypes.c_size_t(pages * mmap.PAGESIZE)
        GLIBC.madvise(ctypes.c_void_p(start), size, mmap.MADV_DONTNEED)
        GLIBC.malloc_trim(0)
