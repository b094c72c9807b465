"""The field's usual names for speakers and for kinds of vocalization."""

import re
from collections import Counter
from functools import lru_cache

from vocalmark.tables.read import column_name

IGNORE = "ignore"


def _index(**groups: str) -> dict[str, str]:
    return {label: meaning for meaning, labels in groups.items() for label in labels.split()}


SPEAKER_LABELS = _index(
    child="child chi kchi chn key_child keychild target_child targetchild kid infant baby toddler enfant",
    adult="""adult adu adulte fem mal fan man woman female_adult male_adult adult_female adult_male
        mot mother mom mum fat father dad parent caregiver grandmother grandfather gma gpa grandma grandpa
        therapist clinician psychologist slp examiner exa experimenter exp investigator inv researcher
        interviewer assessor teacher tea""",
    other="other och cxn other_child otherchild sibling sib sister sis brother bro peer playmate",
    ignore="""sil silence silent pause noise background music non nof tvn tvf tv electronic media env
        environment""",
)
SPEAKER_PATTERNS = {
    r"[fmu]a\d+": "adult",  # ACLEW: female, male or unknown adult
    r"[fmu][ci]\d+": "other",  # ACLEW: other children
    r"[fmue]e\d+": IGNORE,  # ACLEW: electronic voices
}
KIND_LABELS = _index(
    speech="""speech verbal speaking talk talking speech_like babble babbling canonical non_canonical
        noncanonical""",
    intelligible="intelligible intelligible_speech",
    unintelligible="unintelligible unintelligible_speech xxx yyy",
    nonverbal="""nonverbal non_verbal nonverbal_vocalization nonspeech non_speech nv cry cries crying laugh
        laughs laughing laughter scream screams screaming squeal squeals whine whines whining fuss fussing
        grunt grunts cough coughs vegetative""",
    singing="singing sing sings song",
    unknown="""unknown x sounding voc vocal vocalization vocalizations vocalisation vocalisations utterance
        utterances voice""",
)
# ACLEW's vocal maturity: canonical, non-canonical, laughing, crying.
MATURITY_KINDS = {"c": "speech", "n": "speech", "l": "nonverbal", "y": "nonverbal"}
NO_VOICE = frozenset({"sil", "silence", "silent", "pause", "sp", "noise"})
CODE_REPEATS = 5  # times that a text recurs, on average, where it is a code

EVENT = re.compile(r"&=([^\W\d_]+)\S*|\[=! ?([^\]]*)\]")
NOT_WORDS = re.compile(r"\[[^\]]*\]|&[={}]\S+|\(\.+\)|\b0\w+")


@lru_cache(maxsize=4096)
def label_key(label: str) -> str:
    """A label with letter case, spaces and punctuation put aside."""
    return column_name(label) or label.strip()


def usual_speaker(label: str) -> str | None:
    """child, adult, other or ignore; None for a label that is not among the usual ones."""
    key = label_key(label)
    # `adult 2` is an adult, but `child 2` may or may not be the key child.
    if (numbered := SPEAKER_LABELS.get(key.rstrip("_0123456789"))) in ("adult", "other"):
        return numbered
    by_pattern = (speaker for pattern, speaker in SPEAKER_PATTERNS.items() if re.fullmatch(pattern, key))
    return SPEAKER_LABELS.get(key) or next(by_pattern, None)


def usual_kind(label: str) -> str | None:
    return KIND_LABELS.get(label_key(label))


def transcript_kind(text: str) -> str:
    """The kind of an utterance that is written out, by CHAT's conventions, which ELAN users follow too."""
    events = {usual_kind(sound or manner) for sound, manner in EVENT.findall(text)}
    words = set(re.findall(r"[^\W\d_]+", NOT_WORDS.sub(" ", text).lower())) - {"www"}
    if "singing" in events:
        return "singing"
    if words - {"xxx", "yyy"}:
        return "speech"
    if words:
        return "unintelligible"
    return "nonverbal" if "nonverbal" in events else "unknown"


def is_transcript(texts: list[str]) -> bool:
    """Whether a tier or column holds what was said, and not a lab's own codes."""
    counts = Counter(filter(None, texts))
    unknown = [text for text in texts if text and not usual_kind(text)]
    kinds = sum(
        count for text, count in counts.items() if usual_kind(text) and text.lower() not in ("xxx", "yyy")
    )
    # A code may hold a space, as `throat clearing` does. But codes repeat, or stand among usual kinds.
    coded = 2 * kinds > counts.total() or len(unknown) >= CODE_REPEATS * len(set(unknown))
    sentences = sum(
        (" " in text and not coded) or text[-1] in ".?!" or text.startswith("&=") for text in unknown
    )
    return sentences > 0 and sentences >= len(unknown) / 4
