"""Turns a transformer's input embeddings into static vectors that average well."""

import re

import torch
from spacy_transformers import TransformerModel
from torch import Tensor, nn

_WORDLIKE = re.compile(r"(?![\[<]).*[^\W_]{2}")
_HALF_WEIGHT_FREQUENCY = 1e-3  # A piece of this frequency has half the weight of a rare one.
_SMOOTHING = 0.1  # Keeps directions of little variance from being amplified.
_SAMPLE_SIZE = 30_000
_ROWS_AT_ONCE = 8192  # A multilingual table in 32 bits has hundreds of megabytes.


def static_table(source: TransformerModel) -> Tensor:
    """A vector for each word piece, on the CPU. Those of the special pieces are zero."""
    embeddings = source.transformer.get_input_embeddings().weight.detach().cpu()
    pieces = source.tokenizer.convert_ids_to_tokens(range(len(source.tokenizer)))
    is_word = torch.tensor([bool(_WORDLIKE.match(piece or "")) for piece in pieces])
    table = whiten(embeddings[: len(pieces)], is_word)
    table[source.tokenizer.all_special_ids] = 0
    return table


def whiten(embeddings: Tensor, is_word: Tensor) -> Tensor:
    """Decorrelate the embeddings and shrink those of common pieces, so that they average well.

    The weights are those of Arora, Liang and Ma, "A Simple but Tough-to-Beat Baseline for Sentence
    Embeddings". A vocabulary lists common words first, so Zipf's law gives their frequency.
    """
    frequencies = 1 / (2 + is_word.cumsum(0) * is_word)
    frequencies /= frequencies[is_word].sum()
    weights = _HALF_WEIGHT_FREQUENCY / (_HALF_WEIGHT_FREQUENCY + frequencies)
    sample = embeddings[is_word.nonzero()[:_SAMPLE_SIZE, 0]]
    masses = (weights * frequencies)[is_word][:_SAMPLE_SIZE]
    sample_weights = nn.functional.normalize(masses, p=1, dim=0)
    mean = sample_weights @ sample
    variances, axes = torch.linalg.eigh(torch.cov(sample.T, correction=0, aweights=sample_weights))
    scales = (variances + _SMOOTHING * variances.mean()).rsqrt()
    # Turning back to the original axes makes the result independent of the eigenvectors' signs.
    transform = axes * scales @ axes.T
    parts = zip(embeddings.split(_ROWS_AT_ONCE), weights.split(_ROWS_AT_ONCE), strict=True)
    return torch.cat([((rows - mean) @ transform * own[:, None]).half() for rows, own in parts])
