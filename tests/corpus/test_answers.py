"""Answers files, as listeners save them."""

import csv
import subprocess
import sys

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from vocalmark.corpus.answers import read_answers
from vocalmark.corpus.segments import ANSWERS
from vocalmark.errors import UserError
from vocalmark.tables.export import as_text

HEADER = "recording,start,end,speaker\n"
DURATIONS = {"0054": 100.0, "-visit": 90.0, "Zoé 2": 80.0}
CLEAN = {"0054": [(61.5, 63.25, "child"), (2.0, 3.5, "unsure")], "-visit": [(4.0, 5.0, "both")]}


def read(folder, text, durations=DURATIONS, passed_over=()):
    (folder / "a.csv").write_text(text, encoding="utf-8")
    return read_answers(folder / "a.csv", durations, passed_over)


@given(
    rows=st.lists(
        st.tuples(
            st.sampled_from(list(DURATIONS)),
            st.integers(0, 7000),
            st.integers(1, 300),
            st.sampled_from([*ANSWERS, ""]),
        )
    ),
    form=st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ","), (",", ",")]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    case=st.sampled_from([str.lower, str.upper, str.title]),
    order=st.permutations(range(5)),
    clock=st.booleans(),
)
def test_what_was_answered_is_read_in_its_order(tmp_path_factory, rows, form, encoding, case, order, clock):
    def time(hundredths):
        minutes, rest = divmod(hundredths, 6000)
        return (f"{minutes}:{rest / 100:05.2f}" if clock else str(hundredths / 100)).replace(".", form[1])

    path, expected = tmp_path_factory.mktemp("answers") / "a.csv", {}
    cells = [[case(name) for name in ("recording", "start", "end", "speaker", "listener")]]
    for name, start, length, speaker in rows:
        cells.append([as_text(name), time(start), time(start + length), case(speaker), "AB"])
        if speaker:
            expected.setdefault(name, []).append((start / 100, (start + length) / 100, speaker))
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=form[0]).writerows([row[n] for n in order] for row in cells)
    assert read_answers(path, DURATIONS) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Round 1\n\n" + HEADER + "54,61.5,63.25,CHI\n,,,\n54,2,3.5,?\n54,7,8,NA\n'-visit,4,5,child + adult\n",
        HEADER + "0054.wav,1:01.5,1:03.25,baby\n0054,2,3.5,not sure\n-VISIT,4,5,both\ngone,x,y,\n",
        HEADER[:-1] + ",Speaker\n0054,61.5,63.25,,child\n0054,2,3.5,unsure,\n-visit,4,5,both,Both\n",
        # A spreadsheet that expects semicolons shows each line in one cell, and the answer goes in the next.
        HEADER[:-1] + ";\n0054,61.5,63.25,;child\n0054,2,3.5,;unsure\n0054,7,8,;\n'-visit,4,5,;both\n",
    ],
)
def test_other_ways_to_write_them(tmp_path, text):
    assert read(tmp_path, text) == CLEAN


def test_a_workbook(tmp_path):
    rows = [HEADER.strip().split(","), [54, 61.5, 63.25, "Child"], [54, 2, 3.5, "unsure"], [54, 7, 8]]
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([*rows, ["-visit", 4, 5, "both"]], 2):
            sheet.write_row(number, 1, row)
    assert read_answers(tmp_path / "a.xlsx", DURATIONS) == CLEAN


def test_rows_of_recordings_that_are_not_in_hand_are_passed_over(tmp_path):
    text = HEADER + "7,500,501,child\n0054,99,100.4,music\n"
    assert read(tmp_path, text, passed_over=["007"]) == {"0054": [(99, 100, "noise")]}


def test_ids_that_a_spreadsheet_makes_one_are_not_guessed(tmp_path):
    durations, text = {"1.1": 9, "1.10": 9, "2.10": 9}, HEADER + "1.1,1,2,child\n2.1,1,2,adult\n"
    with pytest.raises(UserError, match=r"row 2: recording '1\.1' could be '1\.1' or '1\.10'"):
        read(tmp_path, text, durations)
    assert list(read(tmp_path, text + "1.10,1,2,\n", durations)) == ["1.1", "2.10"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("0054,1,2,chlid", "speaker is 'chlid'. Did you mean 'child'?"),
        ("0055,1,2,child", "there is no recording '0055'. Did you mean '0054'?"),
        (",1,2,child", "there is no recording ''"),
        ("0054,99,102,child", "99 to 102 s lies outside '0054', which lasts 100.00 s"),
        ("0054,100.2,100.5,child", "100.2 to 100.5 s lies outside"),
        ("0054,-1,2,child", "-1 to 2 s lies outside"),
        ("0054,2,2,child", "it ends at 2 s, not after 2 s"),
        ("0054,,2,child", "start is '', which is not a time"),
        ("0054,1,2,,child", "'child' lies beyond the header's 4 columns"),
    ],
)
def test_a_mistake_is_named_with_its_row(tmp_path, row, message):
    with pytest.raises(UserError) as error:
        read(tmp_path, f"{HEADER}0054,1,2,child\n{row}\n")
    assert str(error.value).startswith(f"{tmp_path / 'a.csv'}, row 3: {message}")


def test_columns_that_are_missing_or_disagree(tmp_path):
    with pytest.raises(UserError, match=r"its columns are recording, start, end\..*add speaker"):
        read(tmp_path, "recording,start,end\n0054,1,2\n")
    with pytest.raises(UserError, match="row 2: its columns give the speaker as 'child' and as 'adult'"):
        read(tmp_path, "recording,start,end,speaker,answer\n0054,1,2,child,adult\n")


def test_a_planner_can_read_them_with_no_heavy_library(tmp_path):
    read(tmp_path, HEADER + "0054,1,2,child\n")
    code = (
        "import sys, pathlib; from vocalmark.corpus.answers import read_answers; "
        "assert read_answers(pathlib.Path(sys.argv[1]), {'0054': 5}); "
        "assert not {'polars', 'scipy', 'torch'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path / "a.csv"], check=True)
