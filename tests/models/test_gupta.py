"""The four losses and the cold start, each against a worked example."""

import math

import pytest
import torch

from spacy_elsr.kb import Entity
from spacy_elsr.models import Batch, Gold, MentionText
from spacy_elsr.models.scorers.gupta.entities import fit_types
from tests.support import example

A, B = Entity("a", "A", types=("x",)), Entity("b", "B", types=("y",))


class Fixed(torch.nn.Module):
    def __init__(self, vector):
        super().__init__()
        self.vector = torch.tensor([vector])

    def forward(self, items, *_):
        return self.vector.expand(len(items), -1)


def softplus(x):
    return math.log1p(math.exp(x))


# The context is (1, 0) and the description (0, 3). The entities are a = (2, 1) and b = (1, -1),
# and the types x = (1, 0) and y = (0, 1). The mention means a, and has the type y of its own.
WORKED = {
    "text": softplus(1 - 2),
    "description": softplus(-3 - 3),
    "entity_types": (softplus(-2) + softplus(1) + softplus(1) + softplus(1)) / 2,
    "mention_types": softplus(1) + softplus(0),
}


@pytest.mark.parametrize("losses", [*([name] for name in WORKED), list(WORKED)])
def test_each_loss_and_their_sum(make_nlp, losses):
    gupta = {"@architectures": "spacy_elsr.GuptaScorer.v1", "width": 2, "losses": losses}
    nlp = make_nlp(model={"scorers": {"gupta": gupta}})
    scorer = nlp.get_pipe("elsr_linker").ranker.scorers["gupta"].eval()
    scorer.mentions, scorer.entities.descriptions = Fixed([1.0, 0.0]), Fixed([0.0, 3.0])
    scorer.entities.learned.extend("ab")
    scorer.entities.types.extend("xy")
    scorer.entities.learned.vectors.data = torch.tensor([[2.0, 1.0], [1.0, -1.0]])
    scorer.entities.types.vectors.data = torch.eye(2)

    mention = MentionText("a", "a", 0, 1, "a", frozenset(), [A, B], ["A", "B"])
    mask = torch.ones(1, 2, dtype=torch.bool)
    gold = Gold(torch.tensor([[True, False, False]]), torch.ones(1), [("y",)])
    verdict = scorer(Batch([mention], torch.zeros(1, 2, 1), torch.zeros(1, 2), mask, gold), mask)
    assert verdict.loss.item() == pytest.approx(sum(WORKED[name] for name in losses), abs=1e-6)


def test_fitting_moves_a_vector_towards_its_types_whatever_its_batch():
    wanted = torch.tensor([[1.0, 0.0], [0.0, 0.0]])
    moves = fit_types(torch.zeros(2, 2), torch.eye(2), wanted)
    step = 0.4011  # It solves step = 1 - sigmoid(step).
    assert moves.flatten().tolist() == pytest.approx([step, -step, 0, 0], abs=1e-4)
    assert torch.equal(fit_types(torch.zeros(1, 2), torch.eye(2), wanted[:1]), moves[:1])


def test_from_types_alone_a_new_entity_has_the_sum_of_their_offsets(make_nlp):
    gupta = {"@architectures": "spacy_elsr.GuptaScorer.v1", "width": 2, "cold_start": ["types"]}
    nlp = make_nlp(model={"scorers": {"gupta": gupta | {"fit_types": False}}})
    entities = nlp.get_pipe("elsr_linker").ranker.scorers["gupta"].entities.eval()
    entities.types.extend("xy")
    entities.type_offsets.extend("xy")
    entities.type_offsets.vectors.data = torch.eye(2)
    new = [A, B, Entity("c", "C", types=("x", "y")), Entity("d", "D")]
    assert entities(new, [False] * 4).tolist() == [[1, 0], [0, 1], [1, 1], [0, 0]]


def test_only_entities_of_the_training_set_hold_a_vector(make_nlp):
    nlp = make_nlp(model={"scorers": {"gupta": {"@architectures": "spacy_elsr.GuptaScorer.v1"}}})
    nlp.initialize(lambda: [example(nlp, "[Mercury|mercury-god] met [Venus|venus-goddess].")])
    learned = nlp.get_pipe("elsr_linker").ranker.scorers["gupta"].entities.learned
    assert list(learned.row) == ["mercury-god", "venus-goddess"]
