from vocalmark.models.spec import ModelSpec

MODELS: dict[str, ModelSpec] = {}
