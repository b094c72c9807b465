"""The id of each file that `segment` writes to a folder. It is never that of another recording there."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname
from xml.etree import ElementTree

from vocalmark import intervals
from vocalmark.cli.draft import identify
from vocalmark.corpus.annotations import read_annotation
from vocalmark.corpus.audio.media import probe
from vocalmark.corpus.recording import Recording
from vocalmark.corpus.segments import spans_of
from vocalmark.errors import UserError
from vocalmark.files import sha256
from vocalmark.review.files import ReviewFolder

SAME_LENGTH = 0.1  # s
AGREEMENT = 0.8  # the share of their time on which two segmentations of one recording agree


class Source(NamedTuple):
    """What an id's results were made from."""

    path: str
    sha256: str | None = None  # unknown in a folder from 0.2.0, if the file has moved
    track: int | None = None
    channel: int | None = None

    @property
    def stem(self) -> str:
        return _key(Path(self.path).stem)


class Names:
    def __init__(self, folder: ReviewFolder) -> None:
        self.folder, self.measures = folder, folder.section("measures")
        self.noted: dict[str, Any] = folder.section("sources")
        for name in (file.removesuffix(".rttm") for file in folder.ledger["files"] if file.endswith(".rttm")):
            if name not in self.noted:
                self.noted[name] = self._recalled(name)
        for name in [name for name in self.noted if f"{name}.rttm" not in folder.ledger["files"]]:
            del self.noted[name]  # its turn never came
        self.earlier = {name: Source(*source) for name, source in self.noted.items()}
        self.untraced = [name for name, source in self.earlier.items() if not source.sha256]

    def source(self, path: Path, track: int | None = None, channel: int | None = None) -> Source:
        """A folder of videos is not read again for each round of answers. No program can set a ctime back."""
        status, place, read = path.stat(), os.path.abspath(path), self.folder.section("read")  # noqa: PTH100
        state = [status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        if read.get(place, [])[1:] != state:
            read[place] = [sha256(path), *state]
        return Source(place, read[place][0], track, channel)

    def of(self, sources: Sequence[Source], folders: Sequence[Path] = ()) -> list[str]:
        """A recording that is here keeps its id, wherever it lies now. The rest are named as in a sheet.

        `folders` are those in which they were looked for.
        """
        names: dict[Source, str] = {}
        same = defaultdict(list)
        for name, old in self.earlier.items():
            same[old.stem, *old[1:]].append(name)
        for moved in (False, True):  # so that a copy does not take its original's id
            for source in (source for source in sources if source not in names):
                left = same[source.stem, *source[1:]]
                if found := [name for name in left if moved or self.earlier[name] == source]:
                    names[source] = left.pop(left.index(found[0]))
        stems = {source.stem for source in sources}
        namesakes = [old for old in self.earlier.values() if old.stem in stems]
        files = list(dict.fromkeys(Path(source.path) for source in (*sources, *namesakes)))
        top = Path(os.path.commonpath([*folders, *(file.parent for file in files)]))
        drafted = {file: name for name, file in identify(files, top).items()}
        sounds, taken = {old.sha256 for old in namesakes}, set(map(_key, self.earlier))
        for source in (source for source in sources if source not in names):
            name = drafted[Path(source.path)]
            if source.sha256 in sounds:
                parts = {"track": source.track, "channel": source.channel}
                name += "".join(f"_{part}{number}" for part, number in parts.items() if number)
            names[source] = _take(name, taken)
        self.noted |= {names[source]: source for source in sources}
        return [names[source] for source in sources]

    def claim(self, name: str, recording: Recording) -> str:
        """Keeps `name`, unless the segments show this to be a recording of which only the name was kept."""
        stem = Source(*self.noted[name]).stem
        for old in self.untraced if name not in self.measures else ():
            if self.earlier[old].stem == stem and self._repeats(old, recording):
                self.untraced.remove(old)
                self.noted[old] = self.noted.pop(name)
                self.folder.save()
                return old
        return name

    def _recalled(self, name: str) -> Source:
        """0.2.0 noted no source, but its ELAN file links to one."""
        path, written = Path(self.folder.folder.absolute(), f"{name}.wav"), self.folder.folder / f"{name}.eaf"
        with suppress(OSError, ElementTree.ParseError, UserError):
            for link in ElementTree.parse(written).iterfind(".//MEDIA_DESCRIPTOR[@MEDIA_URL]"):
                path = Path(url2pathname(urlsplit(link.attrib["MEDIA_URL"]).path)).absolute()
                unchanged = path.stat().st_mtime <= written.stat().st_mtime
                if unchanged and self._as_long(name, probe(path).duration):
                    return self.source(path)
        return Source(str(path))

    def _as_long(self, name: str, duration: float) -> bool:
        return name in self.measures and abs(self.measures[name]["duration"] - duration) < SAME_LENGTH

    def _repeats(self, name: str, recording: Recording) -> bool:
        files = self.folder.files(name)
        if not (self._as_long(name, recording.duration) and files[0].exists()):
            return False
        if any(map(self.folder.is_someones, files)):
            return False
        earlier, both, either = read_annotation(files[0]).segments, 0.0, 0.0
        for speaker in ("child", "adult"):
            old, new = spans_of(earlier, speaker), spans_of(recording.segments, speaker)
            both += intervals.total(intervals.intersect(old, new))
            either += intervals.total([*old, *new])
        return both > AGREEMENT * either


def _key(name: str) -> str:
    """Names that some file system takes for one are equal."""
    return unicodedata.normalize("NFC", name.strip()).casefold()


def _take(name: str, taken: set[str]) -> str:
    free = next(own for n in count(1) if _key(own := f"{name}_{n}" if n > 1 else name) not in taken)
    taken.add(_key(free))
    return free
