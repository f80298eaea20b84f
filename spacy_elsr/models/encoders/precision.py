"""Which devices and models can compute in fewer bits."""

from copy import deepcopy
from typing import Any

import torch
from torch import nn

_BERT_TYPES = ("bert", "roberta", "xlm-roberta", "camembert")


def has_bert_layers(config: Any) -> bool:
    """Whether `Int8Bert` can run a model of this config."""
    is_bert = config.model_type in _BERT_TYPES
    return is_bert and config.hidden_act == "gelu" and not config.is_decoder


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware supports bfloat16. Emulating it would be slower than 32 bits."""
    if device.type == "cuda":
        with torch.cuda.device(device):
            return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)


def with_bfloat16_layers(model: nn.Module) -> nn.Module:
    """A copy for inference, whose linear layers need no conversion. It shares the other weights."""
    weights = {id(own): own for own in model.parameters()}
    for layer in model.modules():
        if isinstance(layer, nn.Linear):
            for own in layer.parameters():
                weights[id(own)] = nn.Parameter(own.detach().bfloat16(), requires_grad=False)
    return deepcopy(model, weights)
