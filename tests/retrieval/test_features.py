"""Each group of features, on examples small enough to work out by hand."""

from math import log

import pytest

from spacy_elsr.formats import open_kb
from spacy_elsr.pipeline.training.examples import TrainingExample
from spacy_elsr.pipeline.training.statistics import count_links
from spacy_elsr.retrieval import Passage, Retriever, Semantics
from spacy_elsr.retrieval.doc_context import Request
from spacy_elsr.retrieval.features import COLUMN, FEATURES
from tests.support import document, write_jsonl

PARISES = [
    {"id": "fr", "name": "Paris", "description": "Capital of France.", "popularity": 99},
    {"id": "tx", "name": "Paris, Texas", "description": "Town near Dallas.", "aliases": ["Paris"]},
    {"id": "dallas", "name": "Dallas", "description": "Town with cowboys."},
]


def passage(marked):
    parsed = document(marked)
    return Passage(parsed.text, tuple((span.start, span.end) for span in parsed.spans))


@pytest.fixture
def retriever(tmp_path):
    def make(entities, *training):
        records = [{"id": e, "name": e} if isinstance(e, str) else e for e in entities]
        kb = open_kb(str(write_jsonl(tmp_path / "kb.jsonl", records)))
        made = Retriever(kb, stop_words={"the", "of", "in", "with", "and", "für"}, lang="en")
        for marked in training:
            gold = list(document(marked).spans)
            count_links([TrainingExample(passage(marked), gold, gold)], made)
        return made

    return make


def features(retriever, marked, *names, thesaurus=None, names_near=None, counted=None):
    """The values for the last mention, by candidate."""
    semantics = Semantics(thesaurus, names_near)
    found = retriever.retrieve([Request(passage(marked), counted)], semantics)[0][-1]
    rows = found.features[:, [COLUMN[name] for name in names]].tolist()
    return {entity.id: row for entity, row in zip(found.entities, rows, strict=True)}


def about(expected):
    return {id: pytest.approx(row, abs=1e-5) for id, row in expected.items()}


def test_each_feature_has_its_own_name_and_a_meaning_of_one_line():
    assert len(COLUMN) == len(FEATURES)
    assert [f.name for f in FEATURES if len(f.meaning.splitlines()) != 1] == []


@pytest.mark.parametrize(
    ("mention", "name", "expected"),
    [
        ("New York", "New York", {"same_text": 1, "same_letters": 1, "main_name": 1}),
        ("new york", "New York", {"same_text": 0, "same_letters": 1, "characters": 1}),
        ("New-York", "New York", {"same_letters": 0, "same_key": 1}),
        ("Berliner", "Berlin", {"inflected": 1, "characters": 12 / 14}),
        ("kidneys", "kidney", {"variant_name": 1, "same_key": 1, "cut_name": 0, "characters": 1}),
        ("mice", "mouse", {"variant_name": 1, "same_text": 0}),
        ("Oracle", "Oracle Corporation", {"variant_name": 1, "cut_name": 1, "main_name": 1}),
        ("Oracle Corp.", "Oracle Corporation", {"variant_name": 1, "cut_name": 0}),
        ("prostate cancer", "Prostate Cancer", {"listed_phrase": 1}),
        ("Ludwig van Beethoven", "Ludwig van Beethoven", {"listed_phrase": 0}),
        ("Natl Grid Company", "National Grid Company", {"abbreviated_words": 1}),
        ("Austria Grid", "Australian Grid", {"abbreviated_words": 0}),
        ("cat", "CAT", {"word_for_symbol": 1}),
        ("sql", "SQL", {"word_for_symbol": 0}),
        ("vitamin B6", "vitamin B12", {"other_identifier": 1, "near_miss": 1}),
        ("vitamin B12 loss", "vitamin B 12", {"other_identifier": 0}),
        ("hepatitis C", "hepatitis B", {"other_identifier": 1}),
        ("type 2 diabetes", "diabetes", {"other_identifier": 0}),
        ("non-toxic goitre", "toxic goitre", {"opposite": 1, "near_miss": 1}),
        ("irregular verb", "regular verb", {"opposite": 1}),
        ("intercellular", "intracellular", {"opposite": 1}),
        ("upper eyelid", "lower eyelid", {"opposite": 1}),
        ("aetiology study", "etiology studies board", {"opposite": 0}),
        ("Iowa Water Board", "Ohio Water Board", {"other_proper_name": 1}),
        ("Ohoi Water Board", "Ohio Water Board", {"other_proper_name": 0}),
        ("Dept. of Law, Kobe Univ., Japan", "Kobe University", {"fills_clause": 1}),
        (
            "Law, New Kobe University",
            "Kobe University",
            {"fills_clause": 0, "held_name": log(2, 3)},
        ),
        ("Bank of New England", "New England", {"held_name": 0}),
        ("Canadian", "Canada", {"derived": 1}),
        ("UK", "United Kingdom", {"shortened": 1, "same_key": 0}),
        ("US", "us", {"lacks_capitals": 1}),
        ("apple", "Apple Inc.", {"common_noun": 1, "cut_name": 1}),
        ("Apple", "Apple Inc.", {"common_noun": 0, "ends_main_name": 0}),
        ("Paris", "Paris, Texas", {"base_name": 1, "main_name": 0, "name_covered": 0.5}),
        ("cancer breast", "breast cancer", {"sorted_words": 1, "near_spelling": 1}),
        ("Apollo 12", "Apollo 11", {"other_numbers": 1, "word_search": 1}),
        ("Old Rome", "Rome", {"part_of_mention": 1, "unmatched_proper_name": 0.5}),
        ("Amt für Zoll", "Amt Zoll", {"within_any_name": 1}),
    ],
)
def test_name(retriever, mention, name, expected):
    assert features(retriever([name]), f"[{mention}]", *expected) == about(
        {name: [*expected.values()]}
    )


def test_meaning(retriever):
    def thesaurus(words):
        return {"renal": [("kidney", 0.75)]}

    names = ("paraphrase", "paraphrase_likeness", "paraphrase_gap", "characters")
    found = features(retriever(["kidney"]), "[renal]", *names, thesaurus=thesaurus)
    assert found == about({"kidney": [1, 0.75, 0.75 * 9 / 11, 2 / 11]})


def test_a_variant_yields_to_the_exact_name(retriever):
    found = features(
        retriever(["trisomy X", "trisomy 10"]), "[trisomy 10]", "same_key", "rival_variant"
    )
    assert found == {"trisomy 10": [1, 0], "trisomy X": [0, 1]}


def test_a_long_spans_other_words_are_sought_in_the_description(retriever):
    schools = [
        {"id": id, "name": "Trinity College", "description": id} for id in ("Dublin", "Perth")
    ]
    found = features(retriever(schools), "[Trinity College, Dublin]", "described_by_span")
    assert found == about({"Dublin": [log(2)], "Perth": [0]})


def test_a_qualifier_after_the_mention(retriever):
    for text, value in (("[Paris], Texas is dry", 1), ("[Paris], not Texas", 0)):
        assert features(retriever(PARISES), text, "qualifier_follows") == {"tx": [value], "fr": [0]}


def test_nearest_names(retriever):
    class Cosines:
        entities = 10

        def fingerprint(self):
            return "cosines"

        def index(self, names):
            return b""

        def open(self, index, names, owners):
            return lambda queries: [[(names.index("kidney"), 0.9), (names.index("liver"), 0.6)]]

    names = ("nearest_name", "relative_meaning", "meaning_gap")
    found = features(
        retriever(["kidney", "liver", "renal vein"]), "[renal]", *names, names_near=Cosines()
    )
    expected = {
        "kidney": [0.8, 0, 0.8 * 9 / 11],
        "liver": [0.8, -3, 0.2 * 0.8],
        "renal vein": [0.8, -3, 0],
    }
    assert found == about(expected)


def test_prior(retriever):
    counted = [
        {"id": id, "name": "Rome", "aliases": [{"text": "Rome", "count": n}]}
        for id, n in (("a", 29), ("b", 9))
    ]
    found = features(retriever(counted), "[Rome]", "alias_count", "prior", "relative_popularity")
    assert found == about(
        {"a": [log(30), 29.75 / 39, 0], "b": [log(10), 9.25 / 39, log(1 / 3) / log(30)]}
    )


def test_prior_by_the_descriptions_of_namesakes(retriever):
    darwins = [
        {"id": "emma", "name": "Emma Darwin", "description": "Wife of Charles Darwin."},
        "Charles Darwin",
    ]
    assert features(retriever(darwins), "[Darwin]", "cited") == about(
        {"emma": [0], "Charles Darwin": [log(2)]}
    )


def test_training(retriever):
    trained = retriever(
        PARISES, "[Paris|tx] 1 [Paris|tx]", "[Paris|tx] 2", "[Paris|NIL] 3", "[Lutetia|fr]"
    )
    names = ("link_count", "link_share", "nil_share", "entity_count")
    assert features(trained, "[Paris]", *names) == about(
        {
            "tx": [log(3), 2 / 3.5, 1 / 3.5, log(3)],
            "fr": [0, 0, 1 / 3.5, log(2)],
        }
    )
    assert features(trained, "[Lutetia]", "familiarity", "near_link") == about({"fr": [0.5, 0]})
    assert features(trained, "[Lutecia]", "near_link") == about({"fr": [(6 / 7 - 0.6) / 0.4]})


def test_training_can_count_a_run_of_the_documents(retriever):
    trained = retriever(PARISES, "[Paris|tx] 1", "[Paris|tx] 2", "[Paris|fr] 3")
    parts = [range(0), range(1), range(1, 3), range(3)]
    counts = [features(trained, "[Paris]", "link_count", counted=part) for part in parts]
    expected = [(0, 0), (1, 0), (1, 1), (2, 1)]
    assert counts == [about({"tx": [log(1 + tx)], "fr": [log(1 + fr)]}) for tx, fr in expected]


def test_mention(retriever):
    names = ("bias", "namesakes", "word_count", "upper_case", "lower_case", "expanded")
    found = features(retriever(["Wilson disease"]), "wilson disease (WD), so [WD]", *names)
    assert found == about({"Wilson disease": [1, log(2), log(2), 0, 1, 1]})


@pytest.mark.parametrize(
    ("marked", "expected"),
    [("Gerald [Ford] won", 1), ("[Ford] Theatre", 1), ("The [Ford]", 0), ("Ohio. [Ford], Inc", 0)],
)
def test_inside_a_longer_name(retriever, marked, expected):
    assert features(retriever(["Ford"]), marked, "inside_longer_name") == {"Ford": [expected]}


def test_a_surname_inherits_from_the_full_name(retriever):
    curies = retriever(["Marie Curie", "Pierre Curie"])
    found = features(curies, "[Marie Curie] and [Curie]", "is_surname", "surname_of")
    assert found["Marie Curie"][1] > 0.9 > 0.1 > found["Pierre Curie"][1]


@pytest.mark.parametrize("text", ["Texas has [Paris]", "[Paris]—Texas", "l’Texas «[Paris]»"])
def test_document(retriever, text):
    found = features(retriever(PARISES), text, "qualifier_found", "qualifier_missing")
    assert found == about({"tx": [log(2), 0], "fr": [0, 0]})


def test_agreement_with_the_other_names(retriever):
    found = features(retriever(PARISES), "[Dallas] or [Paris]", "agreement", "named_in_description")
    assert found["fr"] == [0, 0]
    assert min(found["tx"]) > 0


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[Paris], Texas", [1, 1, 1]),
        ("[Paris] in Texas", [1, 1, 0]),
        ("Dallas is far from [Paris]", [1, 0, 0]),
        ("Texas" + " far" * 10 + " [Paris]", [0, 0, 0]),
    ],
)
def test_nearby(retriever, marked, expected):
    found = features(retriever(PARISES), marked, "nearby_words", "next_words", "completes_name")
    assert found == about({"tx": expected, "fr": [0, 0, 0]})


def test_precedent(retriever):
    trained = retriever(PARISES)
    texts = ["rodeo [Dallas|dallas] 1", "rodeo [Paris|tx] 2", "opera [Paris|fr] 3"]
    gold = [list(document(text).spans) for text in texts]
    count_links(
        [TrainingExample(passage(t), g, g) for t, g in zip(texts, gold, strict=True)], trained
    )
    found = features(trained, "A rodeo in [Paris]", "similar_doc_votes", "similar_doc_topic")
    assert all(map(float.__gt__, found["tx"], found["fr"]))


def test_the_other_names_say_how_much_of_the_text_the_kb_covers(retriever):
    made = retriever(PARISES)
    names = "known_share", "known_density", "uncased_text"
    covered = features(made, "[Paris] and [Dallas]", *names)["dallas"]
    assert covered == pytest.approx([1 / 3, log(1 + 20 / 22), 0])
    assert features(made, "[oslo], [rome] and [dallas]", *names)["dallas"] == [-0.5, 0, 1]
    assert features(made, "[dallas]", *names)["dallas"] == [0, 0, 0]


@pytest.mark.parametrize(
    ("label", "expected"), [("DATE", [1, 0]), ("MENTION", [0, 1]), ("PERSON", [0, 0])]
)
def test_a_spans_label_is_evidence(retriever, label, expected):
    ((found,),) = retriever(["March"]).retrieve([passage("[March]")._replace(labels=(label,))])
    assert (
        found.features[0, [COLUMN["quantity_label"], COLUMN["found_by_name"]]].tolist() == expected
    )
