"""Evidence that compares a name's candidates with each other, training and fuller names."""

import math

import numpy

from ..kb import NIL
from .table import Table

_INHERITED = 3
_SYNONYMOUS = 0.6


def add_name_evidence(table: Table) -> None:
    _add_paraphrases(table)
    _weigh_rivals(table)
    _describe_mention(table)
    _add_training(table)
    _add_antecedents(table)


def note_likeliest(table: Table) -> None:
    """Shorter names inherit these."""
    chances, ranking = table.chances(), table.ranking()
    for pool, start in zip(table.pools, table.starts.tolist(), strict=True):
        best = ranking[start : start + min(len(pool.ids), _INHERITED)].tolist()
        pool.likeliest = [(pool.matches[row - start].profile, chances[row]) for row in best]


def _add_paraphrases(table: Table) -> None:
    likeness = table.of_ids(pool.paraphrased for pool in table.pools) * (1 - table["same_key"])
    # Against a name that the KB lists, "Norway" is too unlike "Sweden" to count.
    likeness *= (table.sum(table["same_key"]) == 0) | (likeness >= _SYNONYMOUS)
    table["paraphrase"] = likeness > 0
    table["paraphrase_likeness"] = likeness
    # A paraphrase stands in for the likeness that the spelling lacks.
    table["paraphrase_gap"] = likeness * (1 - table["characters"])


def _weigh_rivals(table: Table) -> None:
    exact, fame, covered = table["same_key"], table["fame"], table["mention_covered"]
    top_fame, namesakes = table.max(fame), table.sum(exact)
    # With no alias counts, one imagined use is shared out by fame.
    claims = exact * numpy.exp(fame - top_fame, dtype=float) * (1 + table["main_name"])
    uses = numpy.expm1(table["alias_count"], dtype=float) + claims / table.sum(claims).clip(1e-99)
    table["prior"] = uses / table.sum(uses).clip(1e-99)
    is_close = numpy.where(namesakes > 0, exact > 0, covered >= 0.8 * table.max(covered))
    # As a ratio of logarithms, since one KB counts links and another inhabitants.
    table["relative_fame"] = (fame - table.max(fame * is_close)) / top_fame.clip(3)
    table["cited"] = numpy.log1p(table.of_ids(pool.citations for pool in table.pools))
    table["relative_characters"] = table["characters"] - table.max(table["characters"])
    table["relative_cover"] = table["within_any_name"] - table.max(table["within_any_name"])
    table["namesakes"] = numpy.log1p(namesakes)
    table["short_form"] = table.of_ids(dict.fromkeys(pool.short_for, 1) for pool in table.pools)


def _describe_mention(table: Table) -> None:
    references = [pool.reference for pool in table.pools]
    table["bias"] = 1
    table["word_count"] = table.of_pools(math.log(len(r.words) or 1) for r in references)
    table["length"] = table.of_pools(math.log(len(r.name) or 1) - 2 for r in references)
    table["upper_case"] = table.of_pools(r.name.isupper() for r in references)
    table["lower_case"] = table.of_pools(r.name.islower() for r in references)
    table["expanded"] = table.of_pools(r.name != r.text for r in references)


def _add_training(table: Table) -> None:
    pools = table.pools
    links = table.of_ids(pool.links for pool in pools)
    short_form = table.of_ids(pool.short_form_links for pool in pools)
    nil = table.of_pools(pool.links.get(NIL, 0) for pool in pools)
    total = table.sum(links) + nil
    table["link_count"] = numpy.log1p(links)
    table["link_share"] = links / (total + 0.5)
    table["short_form_share"] = short_form / (table.sum(short_form) + 0.5)
    table["near_link"] = (table.of_ids(pool.near_links for pool in pools) - 0.6).clip(0) / 0.4
    # A name from training stands in for the likeness that the KB's own names lack.
    learned_name = numpy.maximum(links > 0, table["near_link"] * (table["namesakes"] == 0))
    table["learned_name"] = learned_name * (1 - table["characters"])
    table["unmatched_proper_name"] *= 1 - learned_name
    table["entity_count"] = numpy.log1p(table.of_ids(p.counts.of_entities(p.ids) for p in pools))
    table["times_linked"] = numpy.log1p(total)
    table["nil_share"] = nil / (total + 0.5)


def _add_antecedents(table: Table) -> None:
    is_surname = table.of_pools(pool.reference.is_surname for pool in table.pools)
    table["has_antecedent"] = table.of_pools(bool(pool.antecedents) for pool in table.pools)
    table["is_surname"] = is_surname
    table["antecedent"] = table.of_ids(pool.inherited for pool in table.pools)
    table["surname_of"] = is_surname * table["antecedent"]
    table["unknown_antecedent"] = is_surname * (1 - table.max(table["antecedent"]))
