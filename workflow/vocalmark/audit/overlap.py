"""Whether recordings are copies of each other, or tested children were heard in training."""

from pathlib import Path

from pydantic import BaseModel

from vocalmark.audit.check import Case, Check, Needs, Verdict

FILE = "overlaps.json"


class Overlaps(BaseModel):
    """What `copies` found. It stops a study in which a pair lies on both sides of a split."""

    recordings: int
    pairs: list[tuple[str, str]]
    heard: dict[str, list[str]]  # by corpus, the tested children whom its bundles were trained on
    by_id: bool  # else only the very same files are known
    shipped: list[str]  # the corpora whose segmenter is the shipped one

    def write(self, folder: Path) -> None:
        (folder / FILE).write_text(self.model_dump_json(), encoding="utf-8")


def verdict(case: Case) -> Verdict:
    found = Overlaps.model_validate_json((case.overlap / FILE).read_bytes())
    pairs, heard = len(found.pairs), found.heard.get(case.result.corpus, [])
    message = f"None of the {found.recordings} recordings is on both sides of a split under two ids."
    if pairs:
        message += (
            f" {pairs} pairs on the same side hold the same sound under two participants, and count twice."
        )
    if found.shipped:
        message += (
            " The shipped segmenter learned from public recordings, and from no child of the lab's own."
        )
    subject = "segmenter" if found.heard.keys() - found.shipped else "model of kinds"
    subject = f"lab's own {subject}" if found.shipped else subject
    if found.heard and found.by_id:
        message += f" The {subject} was trained on {len(heard) or 'none'} of the tested children."
    elif found.heard:
        message += (
            f" The {subject} was trained on the files of {len(heard) or 'none'} of the tested children. "
            "A copied bundle names nobody, so whether it heard them in other files is not known."
        )
    if any(share.use == "pretrain" for share in case.result.held_out.design.shares):
        message += " The pre-training corpus holds no tested child."
    detail = ", ".join([*heard, *map(" = ".join, found.pairs)]) or None
    return Verdict("flagged" if pairs or heard else "passed", message, pairs + len(heard), detail)


CHECK = Check(
    title="Overlap",
    meaning="some recordings are copies, or tested children were heard in training",
    methods="Recordings were compared by their content, so that none was on both sides of a split.",
    gravity=60,
    needs=lambda study, task: Needs(),
    verdict=verdict,
)
