"""The cache in which an entity file is indexed once.

An entry is a folder with a KB and a receipt. The receipt is written last, so an entry without one
is being built, or was left by a build that failed or was killed.
"""

import json
import shutil
from collections import Counter
from contextlib import suppress
from pathlib import Path

import msgspec
from filelock import FileLock

from ..disk_cache import cache_folder, make_private
from ..errors import InputError
from ..kb.embedded import EmbeddedStore
from .entities import import_entities
from .fingerprints import folder_checksum, source_digest
from .options import ReadOptions

CACHE_BYTES = 10 * 2**30
_KB, _RECEIPT = "kb", "receipt.json"
_SOURCE = "\0"  # Stands for the file's path, since a copy of the file shares its entry.


class _Receipt(msgspec.Struct):
    checksum: int
    tally: dict[str, int]


def open_cached(source: Path, options: ReadOptions) -> tuple[EmbeddedStore, Counter[str]]:
    """Return the file's index, and the report of its reading. It is built if need be."""
    entry = cache_folder("indexed-files") / source_digest(source, options)
    make_private(entry.parent)
    with _lock(entry):
        receipt = _verified_receipt(entry) or _build(source, options, entry)
        (entry / _RECEIPT).touch()
        store = EmbeddedStore(entry / _KB, snapshot=True)
        store.revision()  # Open it before another process can prune it.
    tally = {line.replace(_SOURCE, str(source)): count for line, count in receipt.tally.items()}
    return store, Counter(tally)


def _lock(entry: Path) -> FileLock:
    """The entry's lock. It is kept outside, so that pruning never deletes it under a waiter."""
    return FileLock(entry.parent.with_name("locks") / entry.name)


def _verified_receipt(entry: Path) -> _Receipt | None:
    with suppress(OSError, ValueError, msgspec.ValidationError):
        receipt = msgspec.convert(json.loads((entry / _RECEIPT).read_bytes()), _Receipt)
        if receipt.checksum == folder_checksum(entry / _KB):
            return receipt
    return None


def _build(source: Path, options: ReadOptions, entry: Path) -> _Receipt:
    (entry / _RECEIPT).unlink(missing_ok=True)
    shutil.rmtree(entry / _KB, ignore_errors=True)
    _prune(keep=entry)  # What a killed build left may be the room that this one needs.
    tally: Counter[str] = Counter()
    EmbeddedStore.build(entry / _KB, import_entities([source], tally, options))
    if source_digest(source, options) != entry.name:
        raise InputError(f"{source} changed while it was being read. Try again.")
    lines = {line.replace(str(source), _SOURCE): count for line, count in tally.items()}
    receipt = _Receipt(folder_checksum(entry / _KB), lines)
    (entry / _RECEIPT).write_text(json.dumps(msgspec.structs.asdict(receipt)))
    _prune(keep=entry)
    return receipt


def _prune(keep: Path) -> None:
    """Delete abandoned builds, and the least recently used entries beyond the cache's size."""
    total = _size(keep)
    others = [entry for entry in keep.parent.glob("[0-9a-f]" * len(keep.name)) if entry != keep]
    for entry in sorted(others, key=_last_use, reverse=True):
        # An entry whose lock is taken is in use.
        with suppress(OSError), _lock(entry).acquire(timeout=0):
            is_complete = (entry / _RECEIPT).exists()
            total += _size(entry) if is_complete else 0
            if not is_complete or total > CACHE_BYTES:
                shutil.rmtree(entry)


def _last_use(entry: Path) -> float:
    with suppress(OSError):
        return (entry / _RECEIPT).stat().st_mtime
    return 0


def _size(entry: Path) -> int:
    return sum(file.stat().st_size for file in entry.rglob("*"))
