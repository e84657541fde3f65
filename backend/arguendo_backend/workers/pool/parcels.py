"""Folders as bytes, for machines that share no disk."""

import hashlib
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from arguendo.models.adapter import written_whole

Parcel = dict[str, bytes]  # By the file's path within the folder.


def pack(folder: Path) -> Parcel:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def unpack(parcel: Parcel, folder: Path) -> None:
    with written_whole(folder) as draft:
        for name, content in parcel.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)


def keep(parcel: Parcel) -> Path:
    """The folder in this machine's cache, which its workers share."""
    cache = user_cache_path("arguendo", ensure_exists=True) / "adapters"
    cache.mkdir(mode=0o700, exist_ok=True)
    folder = cache / hashlib.sha256(repr(_digests(parcel)).encode()).hexdigest()[:32]
    with FileLock(cache / "lock"):
        if not folder.exists():
            unpack(parcel, folder)
    return folder


def _digests(parcel: Parcel) -> dict[str, str]:
    return {name: hashlib.sha256(content).hexdigest() for name, content in parcel.items()}
