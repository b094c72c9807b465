"""What the results were made from, without the record's paths and ids."""

from collections.abc import Mapping
from typing import Any

from vocalmark.features.encoders.checkpoints import is_local
from vocalmark.files import digest
from vocalmark.report.blocks import Block, Section, Text, plain_table
from vocalmark.report.results import Results

BUNDLES = {"segmenter": "Segmenter", "kinds": "Model of kinds"}


def section(results: Results, record: Mapping[str, Any]) -> Section:
    rows = [["vocalmark", f"{record['versions']['vocalmark']}, code {record['code']}"]]
    for name, corpus in results.corpora.items():
        checksums = sorted(list(each.values()) for each in record["inputs"][name].values())
        rows.append(
            [f"Corpus {name}{' (synthetic)' * corpus.outline['synthetic']}", f"inputs {digest(checksums)}"]
        )
        rows += [
            [f"{BUNDLES[key]} of {name}", f"bundle {own}"] for key, own in record["bundles"][name].items()
        ]
    for pinned in record["encoders"].values():
        source, _, revision = pinned.rpartition("@")
        rows.append(
            [
                f"Encoder {'from a local folder' if is_local(pinned) else source}",
                f"revision {revision}",
            ]
        )
    note = "A corpus's checksum covers its media, its segments and its sheet's values."
    versions = [[name, version] for name, version in record["versions"].items()]
    blocks: list[Block] = [
        Text(
            "The full record, with each input's checksum, is provenance.json. It names recordings, so it "
            "stays in the lab."
        ),
        plain_table("checksums", "What the results were made from.", ["Source", "Checksum"], rows, 2, note),
        plain_table("versions", "Software versions.", ["Package", "Version"], versions, 2, folded=True),
    ]
    settings = [
        [study.name, name, text]
        for study in results.studies
        for name, text in {
            "all": "budget: {budget}; seed: {seed}; permutations: {permutations}".format_map(study.outline),
            **{
                model["name"]: model["settings"]
                for task in study.outline["tasks"]
                for model in task["models"]
            },
        }.items()
        if text
    ]
    if settings:
        blocks.append(
            plain_table(
                "settings", "Settings as they ran.", ["Study", "Model", "Settings"], settings, 3, folded=True
            )
        )
    return Section("provenance", "Provenance", blocks)
