from dataclasses import dataclass, field

import pytest

from vocalmark.corpus.segments import Segment
from vocalmark.segmenter.streaming import Segmentation
from vocalmark.segmenter.verdict import Verdict


@dataclass
class Scripted:
    """In the place of a segmenter, for tests of what the commands do around one."""

    doubted: set = field(default_factory=set)  # until they have an answer
    childless: set = field(default_factory=set)
    fails_at: str | None = None
    heard: dict = field(default_factory=dict)  # each recording's answers, since `since` was last called
    ages: dict = field(default_factory=dict)
    opened: list = field(default_factory=list)

    def since(self):
        heard, self.heard = self.heard, {}
        return heard

    def adapt(self, recording):
        return self

    def segment(self, recording, age_months=None):
        name, answers = recording.name, recording.answers
        if name == self.fails_at:
            raise KeyboardInterrupt
        self.heard[name], self.ages[name] = answers, age_months
        stretches = ([at / 3, at / 3 + 0.25] for at in range(9))
        questions = [own for own in stretches if all(abs(own[0] - each.start) > 0.01 for each in answers)]
        doubted, found = name in self.doubted and not answers, name not in self.childless or bool(answers)
        note = "two voices are alike" if doubted else None if found else "no child was found"
        segments = [Segment(0.1, recording.duration, "child", "speech", "automatic")]
        return Segmentation(segments, Verdict(0.9 if doubted else 0.01, found, note, [], questions[:2]))


@pytest.fixture
def scripted(monkeypatch):
    segmenter = Scripted()
    for module in ("segmenting", "answering"):
        monkeypatch.setattr(
            f"vocalmark.cli.{module}.open_segmenter",
            lambda bundle, encoders: segmenter.opened.append(bundle) or segmenter,
        )
    return segmenter
