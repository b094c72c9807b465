"""Which aspect of the voice a feature measures, across feature sets, by its column's name."""

import re

_FAMILIES = {
    "pitch": r"^pitch_|^F0",
    "voice quality": r"^(jitter|voicing|shimmer|HNR|logHNR|logRelF0)",
    "loudness": r"^energy_|^loudness_|^equivalentSoundLevel|RMSenergy|^audspec",
    "formants": r"^formant_|^F[123]",
    "spectrum": r"^(slope|zcr_|spectralFlux|mfcc|alphaRatio|hammarberg|pcm_fftMag|pcm_zcr|audSpec)",
    "timing": r"^(duration|count)_|PerSec$|SegmentLength",
}


def families(column: str) -> list[str]:
    return [family for family, pattern in _FAMILIES.items() if re.search(pattern, column)]
