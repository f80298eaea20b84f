"""The folder that keeps, between processes, what can be computed again."""

import os
import zlib
from contextlib import suppress
from pathlib import Path

import platformdirs

from .outputs import replacing_file

FOLDER_BYTES = 4 * 2**30
_CHECKSUM_BYTES = 4


def cache_folder(name: str) -> Path:
    """The folder for one kind of data. It may not exist yet."""
    root = os.environ.get("SPACY_ELSR_CACHE") or platformdirs.user_cache_dir("spacy_elsr")
    return Path(root).absolute() / name


def make_private(folder: Path) -> None:
    """Create the folder for its owner alone, since a KB may be private."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)


def read_cached(path: Path) -> bytes | None:
    """What `write_cached` wrote, or None if it is missing or damaged."""
    try:
        content = path.read_bytes()
    except OSError:
        return None
    mark_used(path)
    data = content[_CHECKSUM_BYTES:]
    return data if content[:_CHECKSUM_BYTES] == _checksum(data) else None


def write_cached(path: Path, data: bytes) -> None:
    """Keep the data if the folder can be written to. Linking needs no writable disk."""
    with suppress(OSError):
        make_private(path.parent)
        with replacing_file(path) as new:
            new.write_bytes(_checksum(data) + data)
        prune_beside(path)


def mark_used(path: Path) -> None:
    with suppress(OSError):
        os.utime(path)


def prune_beside(kept: Path) -> None:
    """Delete the least recently used files of its kind, beyond the folder's size."""
    others = [file for file in kept.parent.glob(f"*{kept.suffix}") if file != kept]
    total = kept.stat().st_size
    for file in sorted(others, key=lambda file: file.stat().st_mtime, reverse=True):
        total += file.stat().st_size
        if total > FOLDER_BYTES:
            file.unlink()


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(_CHECKSUM_BYTES)
