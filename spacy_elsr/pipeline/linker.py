"""The `elsr_linker` component."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import islice, repeat
from typing import Any

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer

from ..batches import batched
from ..collector import collector_paused
from ..concurrency import Lock
from ..errors import InputError
from ..formats.tables.rows import cell_value
from ..kb import NIL
from ..models import Batch, Ranker, Ranking
from ..models.architectures import finish_update, ranker_of
from ..models.encoders.word_vectors import WordVectors
from ..retrieval import Candidates, Passage, Semantics
from ..retrieval.candidates.nearest_names import synonyms_of
from .annotations import Link, offsets_of, spans_of, write_link
from .decisions import decide, match_record
from .evaluation.examples import linked_examples, retrieval_scores
from .explanation import Explanation, explain
from .gold import GoldIds
from .mention_finder import with_found_mentions
from .model_input import FEATURE_PRIORS, MentionInput, make_batch, mention_inputs
from .passages import LabelTypes, passage_of_name, passages_of
from .retriever_provider import RetrieverProvider
from .retrieving_pipe import MENTIONS_AT_ONCE, RetrievingPipe
from .rules import Rules
from .training.batch import make_training_batch, training_vocab
from .training.examples import TrainingExample, training_examples
from .training.statistics import count_links

# Mentions times candidates, in one pass of the model. A CPU is fastest while they fit its cache.
_CELLS_ON_A_CPU, _CELLS_ON_A_GPU = 4000, 120_000
_ENCODED_NAMES_PER_ENTITY = 5  # On average. A well-known place can have hundreds.


class Linker(RetrievingPipe, TrainablePipe):
    """Ranks each mention's candidates against NIL, and writes `kb_id_`."""

    def __init__(
        self,
        vocab: Vocab,
        model: Model[Batch, Ranking],
        name: str,
        provider: RetrieverProvider,
        rules: Rules,
        *,
        spans_key: str | None,
        label_types: LabelTypes,
        threshold: float | None,
        labels_discard: Iterable[str],
        overwrite: bool,
        use_gold_ents: bool,
        scorer: Callable[..., dict[str, Any]] | None,
    ) -> None:
        if threshold is not None and not 0 <= threshold <= 1:
            raise InputError(f"threshold is a probability from 0 to 1, not {threshold}.")
        TrainablePipe.__init__(self, vocab, model, name)
        self.provider, self.rules = provider, rules
        self.spans_key, self.label_types = spans_key, label_types
        self.threshold, self.labels_discard = threshold, frozenset(labels_discard)
        self.overwrite, self.use_gold_ents, self.scorer = overwrite, use_gold_ents, scorer
        self._lock = Lock()
        ranker_of(model).vectors = WordVectors(vocab)

    @property
    def ranker(self) -> Ranker:
        """The PyTorch module inside `model`."""
        return ranker_of(self._loaded_model())

    @property
    def semantics(self) -> Semantics:
        return Semantics(self.ranker.encoder.thesaurus, self.ranker.encoder.name_encoder)

    def _loaded_model(self) -> Model[Batch, Ranking]:
        """Unless a saved model was restored, the first use loads the pretrained encoder."""
        with self._lock:
            if (ranker := ranker_of(self.model)).setup is None:
                ranker.load_pretrained(self.vocab.lang, FEATURE_PRIORS)
        return self.model

    def model_to_bytes(self) -> bytes:
        return self.ranker.to_bytes()  # Each of Thinc's wrappers would copy the weights again.

    def model_from_bytes(self, model: bytes) -> None:
        ranker_of(self.model).from_bytes(model, FEATURE_PRIORS)

    def fill_caches(self) -> None:
        entities = self.provider.retriever.prepare(self.semantics)
        with self._lock:
            self.ranker.prepare(entities)

    def encode_kb(self, count: int) -> int:
        """Encode that many prominent entities, and those that training linked, for all processes.

        Returns the number of entities.
        """
        store, retriever = self.kb.store, self.provider.retriever
        ids = dict.fromkeys([*store.most_prominent(count), *retriever.counts.by_entity])
        found = store.get(ids)
        entities = [found[id] for id in ids if id in found]
        names = (name for entity in entities for name in entity.names)
        with self._lock:
            self.ranker.store(entities, islice(names, _ENCODED_NAMES_PER_ENTITY * count))
        retriever.index_names(self.semantics)
        return len(entities)

    def annotate(self, docs: list[Doc]) -> None:
        self.set_annotations(docs, self.predict(docs))

    def predict(self, docs: Iterable[Doc]) -> list[Link]:
        """A link for each mention whose label is not discarded, in the order of the documents."""
        return self._link(self.passages(docs))

    def set_annotations(self, docs: Iterable[Doc], links: Iterable[Link]) -> None:
        remaining = iter(links)
        for doc in docs:
            for index, span in enumerate(spans_of(doc, self.spans_key)):
                discarded = span.label_ in self.labels_discard
                link = Link(NIL, None, [], []) if discarded else next(remaining)
                if self.overwrite or not span.kb_id:
                    write_link(span, index, self.spans_key, link)

    def match(
        self, names: Iterable[str | None], contexts: Iterable[str | None] | None = None
    ) -> list[dict[str, Any]]:
        """Link bare names, each with optional text about it. A blank one is NIL with no score."""
        if isinstance(names, str):
            raise InputError(f"match takes a list of names, as in match([{names!r:.60}]).")
        pairs = zip(
            names, repeat("") if contexts is None else contexts, strict=contexts is not None
        )
        keys = [(str(cell_value(name)), str(cell_value(context))) for name, context in pairs]
        self.rules.open(self.kb)
        links: dict[tuple[str, str], Link] = {}
        for group in batched((key for key in dict.fromkeys(keys) if key[0]), MENTIONS_AT_ONCE):
            with collector_paused():
                passages = [passage_of_name(*key, self.rules) for key in group]
                links.update(zip(group, self._link(passages), strict=True))
        return [match_record(links.get(key, Link(NIL, None, [], []))) for key in keys]

    def explain(self, span: Span) -> Explanation:
        """The span's candidates, and what each kind of evidence gave them."""
        return self.explain_all([span])[0]

    def explain_all(self, spans: Sequence[Span]) -> list[Explanation]:
        """Explain spans in their order, each ranked among the other mentions of its document."""
        by_doc: dict[Doc, dict[tuple[int, int], Span]] = defaultdict(dict)
        for span in spans:
            by_doc[span.doc][offsets_of(span)] = span
        every = [_with_others(self._kept_spans(doc), own) for doc, own in by_doc.items()]
        if not (inputs := self.inputs(self._passages(every))):
            return []
        places = ((span.doc, offsets_of(span)) for own in every for span in own)
        row_of = {place: row for row, place in enumerate(places)}
        rows = [row_of[span.doc, offsets_of(span)] for span in spans]
        return explain(self.ranker, inputs, self.rank(inputs), rows)

    def passages(self, docs: Iterable[Doc]) -> list[Passage]:
        """The documents as retrieval takes them."""
        return self._passages(list(map(self._kept_spans, docs)))

    def inputs(self, passages: Sequence[Passage]) -> list[MentionInput]:
        """Retrieve the candidates, and return the model's input for each mention."""
        return mention_inputs(passages, self._retrieve(passages))

    def rank(self, inputs: Sequence[MentionInput]) -> Ranking:
        """Run the model."""
        batch = make_batch(inputs)
        with self._lock:
            return self._loaded_model().predict(batch)

    def _kept_spans(self, doc: Doc) -> list[Span]:
        return [s for s in spans_of(doc, self.spans_key) if s.label_ not in self.labels_discard]

    def _passages(self, spans: list[list[Span]]) -> list[Passage]:
        return passages_of(spans, self.kb, self.rules, self.label_types, with_edits=True)

    def _retrieve(self, passages: Sequence[Passage]) -> list[list[Candidates]]:
        if not any(passage.mentions for passage in passages):  # The encoder can stay unloaded.
            return [[] for _ in passages]
        return self.provider.retriever.retrieve(passages, self.semantics)

    def _link(self, passages: Sequence[Passage]) -> list[Link]:
        cells = _CELLS_ON_A_CPU if ranker_of(self.model).device.type == "cpu" else _CELLS_ON_A_GPU
        links: list[Link] = []
        for group in batched(self.inputs(passages), max(cells // self.provider.k, 1)):
            ranking = self.rank(group)
            probabilities = ranking.probabilities.tolist()
            links += map(decide, group, probabilities, ranking.types, repeat(self.threshold))
        return links

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        """Check the gold ids and count the links. Weights that are already there are kept."""
        validate_get_examples(get_examples, "Linker.initialize")
        examples = list(get_examples())
        GoldIds(examples, self.spans_key, self.kb).check_for_training()
        self.ranker.initialize(training_vocab(self._count_links(examples, nlp), self.kb))
        self.learn_synonyms()

    def learn_synonyms(self) -> bool:
        """Train the search by meaning on the KB, unless it has been. Say whether it now is."""
        encoder = self.ranker.encoder
        if (names := encoder.name_encoder) is not None and not names.is_trained:
            names = encoder.name_encoder = names.trained_on(*synonyms_of(self.kb, names.entities))
        return names is not None and names.is_trained

    def learn_names(self, examples: Sequence[Example], nlp: Language | None) -> None:
        self._count_links(examples, nlp)

    def _count_links(
        self, examples: Sequence[Example], nlp: Language | None
    ) -> list[TrainingExample]:
        if not self.use_gold_ents and nlp is not None:
            examples = with_found_mentions(nlp, examples)
        labelled = self.training_examples(examples)
        count_links(labelled, self.provider.retriever)
        return labelled

    def training_examples(self, examples: Sequence[Example]) -> list[TrainingExample]:
        """The labelled documents, with the gold spans or with those that the pipeline found."""
        gold = GoldIds(examples, self.spans_key, self.kb)
        found = None if self.use_gold_ents else [self._kept_spans(eg.predicted) for eg in examples]
        return training_examples(examples, gold, found, self.label_types, self.labels_discard)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learn from a batch. Each scorer has its own dropout setting, so `drop` is not used."""
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, "Linker.update")
        labelled = self.training_examples(examples)
        if batch := make_training_batch(labelled, self.provider.retriever, self.semantics):
            ranking, backprop = self._loaded_model().begin_update(batch)
            if ranking.loss.requires_grad:  # Not so if nothing was read and no scorer is cheap.
                backprop(ranking)
            losses[self.name] += ranking.loss.item()
            if sgd not in (None, False):
                self.finish_update(sgd)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        finish_update(self.model, sgd)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        if self.scorer is None:
            return {}
        examples = list(examples)
        gold = GoldIds(examples, self.spans_key, self.kb)
        if gold.unknown:
            warnings.warn(f"{gold.describe_unknown()}. They count as wrong.", stacklevel=2)
        link = self.pipe if self.use_gold_ents else None
        linked = linked_examples(examples, gold, self.spans_key, link)
        seen = self.provider.retriever.counts.by_entity
        return {
            **self.scorer(linked, **{**kwargs, "spans_key": self.spans_key}),
            **retrieval_scores(linked, self.spans_key, self._candidates_by_offsets, seen),
            "nel_unknown_gold_ids": len(gold.unknown),
        }

    def _candidates_by_offsets(self, docs: list[Doc]) -> list[dict[tuple[int, int], Candidates]]:
        passages = self.passages(docs)
        pairs = zip(passages, self._retrieve(passages), strict=True)
        return [dict(zip(passage.mentions, found, strict=True)) for passage, found in pairs]


def _with_others(marked: list[Span], wanted: dict[tuple[int, int], Span]) -> list[Span]:
    """A document's spans, with those of the wanted ones that it lacks."""
    taken = set(map(offsets_of, marked))
    unmarked = [span for offsets, span in wanted.items() if offsets not in taken]
    return sorted([*marked, *unmarked], key=offsets_of) if unmarked else marked
