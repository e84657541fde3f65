"""Give back to the system the memory that converting a model leaves behind."""

import ctypes
import mmap
import platform

from torch import Tensor

GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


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
