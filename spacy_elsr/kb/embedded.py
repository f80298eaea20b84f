"""A store in a folder, which needs no server."""

import os
import sqlite3
import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from ..concurrency import Lock
from ..errors import ElsrError, StoreError
from .entity import Entity
from .entity_table import EntityTable
from .folder import is_kb_folder, new_generation, read_manifest, writer_lock
from .generation import TABLE, add_entities, fill
from .scratch import ScratchFolder
from .store import Hit, Query, answer_each
from .upgrade import UpgradedCopy, upgrade_in_place
from .view import View

_FAILURES = (OSError, sqlite3.Error, ValueError)  # tantivy raises ValueError.
_OPEN_RETRIES = 4
_COPY_WARNING = (
    "The KB {0} has an older format, so a temporary copy is indexed each time it is opened. "
    "To do that once, run `spacy-elsr kb upgrade {0}`."
)


class EmbeddedStore:
    """The store in a KB folder. One of an older format is upgraded at its first use.

    A `snapshot` never changes its folder, and keeps its data even if the folder is deleted.
    """

    def __init__(self, folder: Path, *, snapshot: bool = False) -> None:
        self.folder = folder.resolve()
        self._snapshot = snapshot
        self._lock = Lock()
        self._view: View | None = None
        self._upgraded_copy: UpgradedCopy | None = None
        self._scratch: ScratchFolder | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return EmbeddedStore, (self.folder,), {"_snapshot": self._snapshot}

    @classmethod
    def build(cls, folder: Path, entities: Iterable[Entity]) -> "EmbeddedStore":
        """Create the KB or replace it whole."""
        with _reported(folder), new_generation(folder.resolve()) as generation:
            fill(generation, entities)
        return cls(folder)

    @classmethod
    def in_scratch(cls, scratch: ScratchFolder) -> "EmbeddedStore":
        """Open the KB in a temporary folder, which then lasts as long as the store does."""
        store = cls(scratch.path)
        store._scratch = scratch
        return store

    @property
    def location(self) -> str:
        return str(self.folder)

    @property
    def is_process_local(self) -> bool:
        """Whether another process may not find this snapshot's data in the folder."""
        return self._snapshot and (self._upgraded_copy is not None or self._is_deleted)

    @property
    def _is_deleted(self) -> bool:
        return self._snapshot and self._view is not None and self._view.is_deleted

    @property
    def _is_editable(self) -> bool:
        return not self._snapshot and os.access(self.folder, os.W_OK)

    def revision(self) -> str:
        with self._reading() as view:
            return view.table.revision()

    def __len__(self) -> int:
        with self._reading() as view:
            return view.table.size()

    def get(self, ids: Collection[str]) -> dict[str, Entity]:
        with self._reading() as view:
            return view.table.get(ids)

    def search(self, queries: Sequence[Query]) -> list[list[Hit]]:
        with self._reading() as view:
            return answer_each(queries, view.search)

    def most_prominent(self, count: int) -> list[str]:
        with self._reading() as view:
            rows = view.index.most_prominent(count)
            ids = view.table.ids_of(rows)
            return [ids[row] for row in rows if row in ids]

    def known_keys(self, keys: Collection[str]) -> set[str]:
        with self._reading() as view:
            likely = (Query("keys", (key,), 1) for key in keys if view.index.may_have_key(key))
            return {query.terms[0] for query, hits in view.search(likely).items() if hits}

    def likely_prefixes(self, prefixes: Collection[str]) -> set[str]:
        with self._reading() as view:
            return set(filter(view.index.may_have_prefix, prefixes))

    def add(self, entities: Iterable[Entity]) -> None:
        with self._writing() as (generation, table):
            add_entities(generation, table, entities)

    def remove(self, ids: Collection[str]) -> int:
        with self._writing() as (_, table), table.transaction():
            return table.delete(ids)

    def upgrade(self) -> bool:
        with _reported(self.folder):
            return upgrade_in_place(self.folder)

    def copy_to(self, folder: Path) -> None:
        """Make `folder` a copy of this KB, unless it is one already."""
        revision = self.revision()
        if folder.resolve() == self.folder and not self._snapshot:
            return
        is_current = is_kb_folder(folder) and read_manifest(folder).is_current
        if is_current and EmbeddedStore(folder).revision() == revision:
            return
        with (
            _reported(folder),
            writer_lock(self.folder) if self._is_editable else nullcontext(),
            new_generation(folder.resolve()) as generation,
            self._reading(subject=folder) as view,
        ):
            view.copy_to(generation)

    @contextmanager
    def _reading(self, subject: Path | None = None) -> Iterator[View]:
        with self._lock:
            with _reported(self.folder):
                view = self._begin()
            with _reported(subject or self.folder):
                try:
                    yield view
                finally:
                    view.end()

    def _begin(self) -> View:
        for _ in range(_OPEN_RETRIES):
            with suppress(*_FAILURES):  # A writer may delete files just as they are opened.
                return self._begin_once()
        return self._begin_once()

    def _begin_once(self) -> View:
        view = self._view
        pinned = view.generation if view and self._snapshot else None
        generation = pinned or self._current_generation()
        if (
            view is None
            or view.generation != generation
            or (view.pid != os.getpid() and not self._is_deleted)
        ):
            view = View(generation)
        view.begin()
        self._view = view
        return view

    def _current_generation(self) -> Path:
        """The folder of the data in the present format."""
        manifest = read_manifest(self.folder)
        if manifest.is_current:
            return manifest.generation
        if self._is_editable:
            self.upgrade()
            return read_manifest(self.folder).generation
        if not (self._upgraded_copy and self._upgraded_copy.is_copy_of(manifest)):
            warnings.warn(_COPY_WARNING.format(self.folder), stacklevel=2)
            with _reported(self.folder):
                self._upgraded_copy = UpgradedCopy(manifest)
        return self._upgraded_copy.generation

    @contextmanager
    def _writing(self) -> Iterator[tuple[Path, EntityTable]]:
        self.upgrade()  # Also refuses a folder that is no KB, before a lock file is made in it.
        with _reported(self.folder), writer_lock(self.folder):
            generation = read_manifest(self.folder).generation
            with closing(EntityTable(generation / TABLE)) as table:
                yield generation, table


@contextmanager
def _reported(folder: Path) -> Iterator[None]:
    try:
        yield
    except ElsrError:
        raise
    except _FAILURES as error:
        raise StoreError(f"The KB {folder} failed: {error}") from error
