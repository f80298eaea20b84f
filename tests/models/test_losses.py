import math

import pytest
import torch

from spacy_elsr.models.combiners import NoisyOrCombiner, SigmoidCombiner, SoftmaxCombiner
from spacy_elsr.models.losses import margin_loss, softmax_loss


def test_softmax_loss_accepts_any_right_answer():
    probabilities = torch.tensor([[0.5, 0.2, 0.3], [0.1, 0.0, 0.9]])
    gold = torch.tensor([[True, True, False], [False, False, True]])
    losses = softmax_loss(probabilities.log(), gold).tolist()
    assert losses == pytest.approx([-math.log(0.7), -math.log(0.9)])


def test_margin_loss_averages_over_the_possible_wrong_answers():
    probabilities = torch.tensor([[0.7, 0.0, 0.3], [0.0, 0.0, 1.0], [0.9, 0.2, 0.4]])
    gold = torch.tensor([[True, False, False], [False, False, True], [True, False, False]])
    assert margin_loss(probabilities.log(), gold).tolist() == pytest.approx([0.6, 0, 0.4])


def test_the_noisy_or_joins_the_prior_and_the_text_and_has_no_nil():
    scores = {"prior": torch.tensor([[0.8, 0.2]]).log(), "text": torch.tensor([[0.1, 0.9]]).log()}
    combined = NoisyOrCombiner({})(scores, torch.tensor([[True, True]]))
    assert combined.exp()[0].tolist() == pytest.approx([0.82, 0.92, 0])


def test_the_sigmoid_trains_each_candidate_alone_and_links_by_shares():
    combiner, mask = SigmoidCombiner({}), torch.tensor([[True, True]])
    scores = {"elsr": torch.tensor([[math.log(3), 0.0]])}
    assert combiner(scores, mask).exp()[0].tolist() == pytest.approx([0.75, 0.5, 0])
    assert combiner.eval()(scores, mask).exp()[0].tolist() == pytest.approx([0.75, 0.25, 0])


def test_the_combiner_weighs_summed_scores_against_nil():
    scores = {"a": torch.tensor([[math.log(3), 5.0]]), "b": torch.tensor([[9.0, 9.0]])}
    combined = SoftmaxCombiner({"b": 0})(scores, torch.tensor([[True, False]]))
    assert combined.exp()[0].tolist() == pytest.approx([0.75, 0, 0.25])
