"""From a group of documents and their look-ups to each mention's candidates."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from .candidates import Candidates, best_candidates
from .entries import Entries
from .name_search import Found, Search
from .pool import Pool
from .profile import Profile
from .rivalry import add_name_evidence, note_likeliest
from .study import Study
from .table import Table
from .terms import Terms
from .topic import add_document_evidence


def weigh(
    studies: Sequence[Study],
    found: Mapping[Search, Found],
    profiles: Mapping[str, Profile],
    terms: Terms,
    k: int,
) -> list[list[Candidates]]:
    tables = []
    waves = _waves([pool for study in studies for pool in study.pools])
    for wave in waves:
        for pool in wave:
            pool.fill(found, profiles, studies[pool.document].hidden)
        if filled := [pool for pool in wave if pool.ids]:
            tables.append(table := Table.of_names(filled))
            add_name_evidence(table)
            if wave is not waves[-1]:
                note_likeliest(table)
    if not tables:
        return [[Candidates.none(p.reference.name) for p in study.mentioned] for study in studies]
    table = Table.by_document(tables)
    entries = Entries(table, [terms.of(pool.reference.name) for pool in table.pools])
    add_document_evidence(table, entries, studies, profiles)
    return best_candidates(table, entries, studies, terms, k)


def _waves(pools: list[Pool]) -> list[list[Pool]]:
    """Each name comes in a later wave than its fuller names, whose candidates it inherits."""
    wave_of: dict[Pool, int] = {}
    waves: defaultdict[int, list[Pool]] = defaultdict(list)
    for pool in sorted(pools, key=lambda pool: -len(" ".join(pool.reference.words))):
        wave_of[pool] = max((wave_of[fuller] + 1 for fuller in pool.antecedents), default=0)
    for pool in pools:
        waves[wave_of[pool]].append(pool)
    return [waves[number] for number in range(len(waves))]
