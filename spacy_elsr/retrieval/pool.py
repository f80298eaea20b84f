"""All that was found for one of a document's names, before the cut to the best `k`."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..kb import NIL
from ..kb.names import name_key
from .counts import CountsView
from .name_match import NameMatch
from .name_search import Effort, Found, Search
from .profile import Profile
from .references import Reference


@dataclass(eq=False)
class Pool:
    """`document` is a number in the batch. The matches are in the order of their ids."""

    reference: Reference
    document: int
    counts: CountsView
    antecedents: list["Pool"] = field(default_factory=list)
    matches: list[NameMatch] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)
    near_links: dict[str, float] = field(default_factory=dict)
    paraphrased: dict[str, float] = field(default_factory=dict)
    likeliest: list[tuple[Profile, float]] = field(default_factory=list)

    def __post_init__(self) -> None:
        """Note what the training set says of the name, which decides how hard it is sought."""
        reference, counts = self.reference, self.counts
        self.key, is_expanded = "".join(reference.words), reference.text != reference.name
        self.links = counts.of_key(self.key)
        self.short_form_links = counts.of_key(name_key(reference.text)) if is_expanded else {}
        self.searches = [Search(reference.name, self._effort())]
        if is_expanded:
            self.searches.append(Search(reference.text, Effort.LIGHT))

    def _effort(self) -> Effort:
        if self.reference.restriction.given is not None:
            return Effort.NONE
        if self.reference.restriction.types is not None:
            return Effort.DEEP
        return Effort.LIGHT if self.links else Effort.FULL

    @property
    def is_new(self) -> bool:
        """Whether nothing but the KB says what the name may mean."""
        return not self.links and self.reference.restriction.given is None

    @property
    def suggested_ids(self) -> set[str]:
        """Those that need no search, whether or not the KB holds them."""
        if (given := self.reference.restriction.given) is not None:
            return set(given)
        return {*self.links, *self.near_links, *self.short_form_links, *self.paraphrased} - {NIL}

    def fill(
        self, found: Mapping[Search, Found], profiles: Mapping[str, Profile], hidden: frozenset[str]
    ) -> None:
        """Join the name's own matches with those of its short form, training and fuller names."""
        (matcher, matches, self.citations), *as_written = map(found.__getitem__, self.searches)
        self.short_for = {
            id: match.profile
            for short, others, _ in as_written
            for id, match in others.items()
            if short.key in match.profile.counts
        }
        inherited = [pair for pool in self.antecedents for pair in pool.likeliest]
        inherited.sort(key=lambda pair: pair[1])
        self.inherited = {profile.entity.id: chance for profile, chance in inherited}

        further = {id: profiles[id] for id in self.suggested_ids if id in profiles}
        restriction = self.reference.restriction
        if restriction.given is None:
            further |= self.short_for | {profile.entity.id: profile for profile, _ in inherited}
        ids = sorted((matches.keys() | further.keys()) - hidden)
        self.matches = [matches.get(id) or matcher.match(further[id]) for id in ids]
        if restriction.types is not None:
            self.matches = [m for m in self.matches if restriction.admits(m.profile.entity)]
            ids = [match.profile.entity.id for match in self.matches]
        self.ids = ids
