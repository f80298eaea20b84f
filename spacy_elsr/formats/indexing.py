"""Opens whatever a `kb` setting names. An entity file is indexed once, and cached by content."""

import hashlib
import os
import shutil
from collections import Counter
from functools import partial
from pathlib import Path

import platformdirs

from .. import __version__
from ..errors import InputError
from ..kb import KnowledgeBase, Store
from ..kb.embedded import EmbeddedStore
from ..kb.folder import is_kb_folder, writer_lock
from ..kb.locations import is_url, open_store
from ..kb.store import FORMAT_VERSION
from .entities import import_entities
from .entity_files.spacy_kb import SPACY_KB_FILES, is_spacy_kb
from .tally import warn_of_losses

CACHE_BYTES = 10 * 2**30


def open_kb(location: str) -> KnowledgeBase:
    """Nothing is read until the KB is used, since a saved pipeline outlives its source files."""
    if not is_url(location):
        path = Path(location).expanduser().absolute()
        return KnowledgeBase(partial(_open_path, path), borrowed=not is_kb_folder(path))
    open_store(location)  # Refuses a bad URL before it can reach a saved config.
    return KnowledgeBase(partial(open_store, location), borrowed=False)


def _open_path(path: Path) -> Store:
    if is_kb_folder(path):
        return EmbeddedStore(path)
    if path.is_dir() and not is_spacy_kb(path):
        raise InputError(f"{path} is not a KB folder. Make one with `spacy-elsr kb build`.")
    if not path.exists():
        raise InputError(f"The KB {path} does not exist.")
    folder = _cache_root() / _fingerprint(path)
    folder.mkdir(parents=True, exist_ok=True)
    with writer_lock(folder):
        if not is_kb_folder(folder):
            _index(path, folder)
        folder.touch()
    return EmbeddedStore(folder, snapshot=True)


def _index(path: Path, folder: Path) -> None:
    tally: Counter[str] = Counter()
    EmbeddedStore.build(folder, import_entities([path], tally))
    _prune(keep=folder)
    warn_of_losses(tally, path)


def _cache_root() -> Path:
    root = os.environ.get("SPACY_ELSR_CACHE") or platformdirs.user_cache_dir("spacy_elsr")
    return Path(root).absolute() / "indexed-files"


def _fingerprint(path: Path) -> str:
    """The suffixes and the versions count too: they decide how the bytes are read and indexed."""
    digest = hashlib.sha256(f"{path.suffixes[-2:]} {__version__} {FORMAT_VERSION}".encode())
    for part in [path / name for name in SPACY_KB_FILES] if path.is_dir() else [path]:
        with part.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:32]


def _prune(keep: Path) -> None:
    """Delete the least recently opened indexes that exceed the cache's size."""
    total = 0
    built = filter(is_kb_folder, keep.parent.iterdir())
    for folder in sorted(built, key=lambda folder: -folder.stat().st_mtime):
        total += sum(file.stat().st_size for file in folder.rglob("*"))
        if total > CACHE_BYTES and folder != keep:
            shutil.rmtree(folder, ignore_errors=True)
