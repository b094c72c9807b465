"""Every model by name. A new family is one package and one line here."""

from importlib import import_module

from vocalmark.models import blstm, finetune, frames, gru, layers, linear, score_cnn, siamese
from vocalmark.models.base import Model
from vocalmark.models.spec import ModelSpec

MODELS: dict[str, ModelSpec] = {
    **linear.MODELS,
    **score_cnn.MODELS,
    **blstm.MODELS,
    **gru.MODELS,
    **finetune.MODELS,
    **layers.MODELS,
    **siamese.MODELS,
    **frames.MODELS,
}


def model_class(name: str) -> type[Model]:
    module, _, attribute = MODELS[name].implementation.partition(":")
    return getattr(import_module(module), attribute)
