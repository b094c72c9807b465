from vocalmark.features.base import FeatureSet

FEATURES: dict[str, FeatureSet] = {}
