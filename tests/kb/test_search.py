"""The contract of `Store`: look-ups, on both stores."""

import random

import pytest

from spacy_elsr.kb import NIL, Alias, Entity, Hit, Query
from spacy_elsr.kb.locations import build_store
from tests.kb.support import PARIS, TEXAS, find, queries_for
from tests.opensearch import fresh_index

ODD_IDS = ["a/b?c#d", " spaced ", 'quo"te\\', "line\nbreak", "nul\0byte", "_all", "東京", "é" * 256]
ODD_NAMES = ["a AND (b", '"', "*", "x" * 10_000, "'; DROP TABLE entities; --", "{{size}}\n{}", "\0"]
FULL = Entity(
    "Q29", "Spain", "A country.", (Alias("España", 12.5),), ("country",), 1e30, ("ES", "iso:724")
)
ENTITIES = [
    *(PARIS, TEXAS, FULL),
    Entity("hilton", "Paris Hilton", popularity=10),
    Entity("ml", "Machine Learning"),
    Entity("zurich", "Zürich"),
    Entity("tokyo", "東京都"),
    Entity("split", "Red Lake", aliases=(Alias("Green River"),)),
    Entity("whole", "Red River"),
    Entity("many", "Oak", aliases=tuple(Alias(f"Oak {n}") for n in range(200))),
    Entity("few", "Old oak of the valley"),
    *(Entity(name, name) for name in ("m/s", "C++", "C#", "C")),
    *(Entity(id, "Odd id") for id in ODD_IDS),
    *(Entity(f"odd-{n}", name) for n, name in enumerate(ODD_NAMES)),
    *(Entity(f"sj-{n}", "San José", popularity=1000 * (n == 1234)) for n in range(2000)),
]


@pytest.fixture(scope="module", params=["folder", "server"])
def store(request, tmp_path_factory):
    if request.param == "folder":
        yield build_store(str(tmp_path_factory.mktemp("kb")), ENTITIES)
    else:
        with fresh_index(request.getfixturevalue("server_url")) as url:
            yield build_store(url, ENTITIES)


def test_every_entity_comes_back_as_it_went_in(store):
    assert len(store) == len(ENTITIES)
    assert store.get([e.id for e in ENTITIES]) == {e.id: e for e in ENTITIES}


def test_unknown_ids_are_left_out(store):
    unknown = ["", NIL, "nul", "q29", "x" * 5000, *map(str, range(70_000))]
    assert store.get([*unknown, "Q29"]) == {"Q29": FULL}
    assert store.get([]) == {}


@pytest.mark.parametrize(
    ("text", "field", "first"),
    [
        ("machine learning", "keys", "ml"),
        ("Machine Lerning", "grams", "ml"),
        ("Zuirch", "grams", "zurich"),
        ("learned machines", "words", "ml"),
        ("Zurich", "keys", "zurich"),
        ("東京", "grams", "tokyo"),
        ("espana", "keys", "Q29"),
        ("Red River", "words", "whole"),
        *((name, "keys", name) for name in ("m/s", "C++", "C#", "C")),
    ],
)
def test_a_name_reaches_its_entity_first(store, text, field, first):
    assert find(store, text, field)[0] == first


def test_entity_fields_need_every_term_and_rank_by_prominence(store):
    assert store.search([Query("keys", ("paris",), 5)]) == [[Hit(PARIS.id, 1), Hit(TEXAS.id, 1)]]
    assert find(store, "Paris", "all_words") == [PARIS.id, "hilton", TEXAS.id]
    assert find(store, "Hilton Paris", "all_words") == ["hilton"]
    assert find(store, "Paris Spain", "all_words") == []


def test_alternative_ids_match_exactly(store):
    found = store.search([Query("alt_ids", (id,), 5) for id in ("iso:724", "es", "iso")])
    assert found == [[Hit("Q29", 1)], [], []]


def test_equal_scores_rank_by_prominence(store):
    assert find(store, "Paris", "words") == [PARIS.id, TEXAS.id, "hilton"]


def test_the_popular_one_of_2000_namesakes_is_first(store):
    assert find(store, "San Jose", limit=1) == ["sj-1234"]
    assert len(set(find(store, "San Jose", limit=10**6))) == 2000


def test_many_names_of_one_entity_do_not_crowd_out_another(store):
    assert find(store, "oak", "words", limit=2) == ["many", "few"]


@pytest.mark.parametrize("number", range(len(ODD_NAMES)))
def test_text_that_looks_like_syntax_is_a_plain_name(store, number):
    found = store.search(list(queries_for(ODD_NAMES[number]).values()))
    assert [hits[0].id for hits in found] == [f"odd-{number}"] * 4


@pytest.mark.parametrize("field", ["keys", "all_words", "alt_ids", "words", "grams"])
def test_terms_are_never_syntax(store, field):
    terms = ["", "p*", "pari?", "/pa.*/", "paris~", "paris OR rome", "keys:paris", "y" * 40_000]
    assert store.search([Query(field, (term,), 5) for term in terms]) == [[]] * len(terms)


def test_a_query_may_have_thousands_of_terms(store):
    terms = ("zurich", *(f"word{n}" for n in range(5000)))
    assert [hit.id for hit in store.search([Query("words", terms, 5)])[0]] == ["zurich"]


def test_empty_queries_find_nothing(store):
    empty = [Query("keys", (), 5), Query("grams", (), 5), Query("keys", ("paris",), 0)]
    assert store.search(empty) == [[], [], []]
    assert store.search([]) == []


def test_a_large_batch_keeps_its_order(store):
    queries = [Query("keys", (f"oak{n}",), 5000) for n in [*range(1500), 7]]
    found = store.search(queries)
    assert [n for n, hits in enumerate(found) if hits] == [*range(200), 1500]


def test_the_most_prominent_entities_come_first_and_once(store, monkeypatch):
    monkeypatch.setattr("spacy_elsr.kb.elastic.store.MAX_LIMIT", 700)  # Several pages.
    assert store.most_prominent(3) == ["Q29", "sj-1234", "many"]
    assert sorted(store.most_prominent(5000)) == sorted(entity.id for entity in ENTITIES)


def test_known_keys(store):
    known = {"paris", "*", "c++", *(f"oak{n}" for n in range(200))}
    assert store.known_keys([*known, "", "par", "p.*", *map(str, range(12_000))]) == known
    assert store.known_keys(["nothing"]) == store.known_keys([]) == set()


def test_no_prefix_of_a_key_is_ruled_out(store):
    assert store.likely_prefixes(["p", "par", "paris", "c++", "p.*"]) >= {
        "p",
        "par",
        "paris",
        "c++",
    }


@pytest.mark.parametrize("shards", [1, 3])
def test_both_stores_rank_and_score_alike(tmp_path, index_url, shards):
    rng = random.Random(0)
    words = ["".join(rng.choices("aeiolnrst", k=rng.randint(3, 9))) for _ in range(150)]
    names = [" ".join(rng.choices(words, k=rng.randint(1, 4))) for _ in range(900)]
    entities = [
        Entity(f"e{n}", names[n], aliases=tuple(map(Alias, rng.sample(names, n % 3))), popularity=n)
        for n in range(500)
    ]
    queries = [query for name in names[::25] for query in queries_for(name, limit=10).values()]
    embedded = build_store(str(tmp_path), entities).search(queries)
    served = build_store(index_url, entities, shards=shards).search(queries)
    for ours, theirs in zip(embedded, served, strict=True):
        assert [hit.id for hit in ours] == [hit.id for hit in theirs]
        relative = [[hit.score / hits[0].score for hit in hits] for hits in (ours, theirs)]
        assert relative[0] == pytest.approx(relative[1], abs=1e-3)
