"""All that was found for one of a document's names, before the cut to the best `k`."""

import math
from dataclasses import dataclass

import numpy
from numpy.typing import ArrayLike

from ..kb import NIL
from ..kb.names import name_key
from .counts import CountsView
from .evidence import COLUMN, COLUMNS, NAME, Floats, probabilities
from .name_match import NameMatch
from .name_search import Found
from .profile import Profile
from .references import Reference

_INHERITED = 3


class Learned:
    """What the training set says of one name."""

    def __init__(self, reference: Reference, counts: CountsView) -> None:
        key = "".join(reference.words)
        self.links = counts.of_key(key)
        self.near = counts.near_key(key)
        is_expanded = reference.text != reference.name
        self.short_form = counts.of_key(name_key(reference.text)) if is_expanded else {}
        self.of_entity = counts.of_entity

    @property
    def ids(self) -> set[str]:
        return {*self.links, *self.near, *self.short_form} - {NIL}


@dataclass
class Pool:
    """`evidence` has a row for each match. The matches are in the order of their ids."""

    reference: Reference
    matches: list[NameMatch]
    evidence: Floats

    def __getitem__(self, column: str) -> Floats:
        return self.evidence[:, COLUMN[column]]

    def __setitem__(self, column: str, values: ArrayLike) -> None:
        self.evidence[:, COLUMN[column]] = values

    @property
    def ids(self) -> list[str]:
        return [match.profile.entity.id for match in self.matches]

    def likeliest(self) -> list[tuple[Profile, float]]:
        chances = probabilities(self.evidence)
        best = numpy.argsort(-chances, kind="stable")[:_INHERITED]
        return [(self.matches[i].profile, float(chances[i])) for i in best]


def gather_pool(
    reference: Reference,
    found: dict[str, Found],
    learned: Learned,
    profiles: dict[str, Profile],
    antecedents: list[Pool],
    hidden: frozenset[str],
) -> Pool:
    """Join the name's own matches with those of its short form, training and fuller names."""
    given, admits = reference.restriction.given, reference.restriction.admits
    matcher, matches = found[reference.name]
    as_written = found[reference.text].matches if reference.name != reference.text else {}
    short_form = {id: match.profile for id, match in as_written.items() if match.evidence.same_key}
    inherited = [pair for pool in antecedents for pair in pool.likeliest()]
    further = (
        short_form
        | {id: profiles[id] for id in learned.ids if id in profiles}
        | {profile.entity.id: profile for profile, _ in inherited}
    )
    if given is not None:
        further = {id: profiles[id] for id in given if id in profiles}
    offered = (matches.keys() | further.keys() if given is None else further.keys()) - hidden
    rows = [matches.get(id) or matcher.match(further[id]) for id in sorted(offered)]
    rows = [row for row in rows if admits(row.profile.entity)]
    ids = [row.profile.entity.id for row in rows]
    pool = Pool(reference, rows, numpy.zeros((len(ids), len(COLUMNS)), dtype=numpy.float32))
    if ids:
        pool.evidence[:, : len(NAME)] = [row.evidence for row in rows]
        pool["short_form"] = [id in short_form for id in ids]
        _weigh_rivals(pool)
        _describe_mention(pool)
        _add_training(pool, learned)
        _add_antecedents(pool, inherited)
    return pool


def _weigh_rivals(pool: Pool) -> None:
    exact = pool["same_key"]
    # With no alias counts, one imagined use is shared out by fame.
    fame = exact * numpy.exp(pool["fame"] - pool["fame"].max()) * (1 + pool["main_name"])
    uses = numpy.expm1(pool["alias_count"]) + fame / (fame.sum() or 1)
    pool["prior"] = uses / (uses.sum() or 1)
    close = pool["mention_covered"] >= 0.8 * pool["mention_covered"].max()
    usual = pool["fame"][exact > 0 if exact.any() else close].max()
    # As a ratio of logarithms, since one KB counts links and another inhabitants.
    pool["relative_fame"] = (pool["fame"] - usual) / max(pool["fame"].max(), 3)
    pool["relative_characters"] = pool["characters"] - pool["characters"].max()
    pool["namesakes"] = math.log1p(exact.sum())


def _describe_mention(pool: Pool) -> None:
    reference = pool.reference
    pool["bias"] = 1
    pool["word_count"] = math.log(len(reference.words) or 1)
    pool["length"] = math.log(len(reference.name) or 1) - 2
    pool["upper_case"] = reference.name.isupper()
    pool["lower_case"] = reference.name.islower()
    pool["expanded"] = reference.name != reference.text


def _add_training(pool: Pool, learned: Learned) -> None:
    ids = pool.ids
    links = numpy.array([learned.links.get(id, 0) for id in ids])
    short_form = numpy.array([learned.short_form.get(id, 0) for id in ids])
    nil = learned.links.get(NIL, 0)
    total = links.sum() + nil
    pool["link_count"] = numpy.log1p(links)
    pool["link_share"] = links / (total + 0.5)
    pool["short_form_share"] = short_form / (short_form.sum() + 0.5)
    pool["near_link"] = [max(learned.near.get(id, 0) - 0.6, 0) / 0.4 for id in ids]
    # A name from training stands in for the likeness that the KB's own names lack.
    learned_name = numpy.maximum(links > 0, pool["near_link"])
    pool["learned_name"] = learned_name * (1 - pool["characters"])
    pool["unmatched_proper_name"] *= 1 - learned_name
    pool["entity_count"] = numpy.log1p([learned.of_entity(id) for id in ids])
    pool["times_linked"] = math.log1p(total)
    pool["nil_share"] = nil / (total + 0.5)


def _add_antecedents(pool: Pool, inherited: list[tuple[Profile, float]]) -> None:
    if not pool.reference.antecedents:
        return
    chances = {profile.entity.id: p for profile, p in sorted(inherited, key=lambda pair: pair[1])}
    is_surname = pool.reference.is_surname
    pool["has_antecedent"] = 1
    pool["is_surname"] = is_surname
    pool["antecedent"] = [chances.get(id, 0) for id in pool.ids]
    pool["surname_of"] = is_surname * pool["antecedent"]
    pool["unknown_antecedent"] = is_surname * (1 - pool["antecedent"].max())
