import contextlib
import copy
import csv
import html
import json
import re
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest

from report import made_up
from report.made_up import CHILDREN, CLASSES, LEFT_OUT, LEVELS, LONE, NO_P, TIER
from vocalmark.files import load
from vocalmark.report import lab, timeline
from vocalmark.report.blocks import Plot
from vocalmark.report.figures import style
from vocalmark.report.results import Results
from vocalmark.report.sections import audit, methods, plots, study, summary


def words(path):
    """A page as it reads."""
    page = re.sub(r"(?s)<style>.*?</style>|<[^>]*>", " ", path.read_text("utf-8"))
    return " ".join(html.unescape(page).split())


def table(results, name):
    return pl.read_csv(results / "figures" / f"{name}.csv")


@pytest.fixture
def opened(project, monkeypatch):
    """The project's results, with an outline that a test may change."""
    monkeypatch.chdir(project[0])
    places = {path: source for table in made_up.published() for path, source in table.files().items()}
    return Results.of(copy.deepcopy(project[1]), places)


def test_nothing_that_is_sent_names_a_child_or_a_path(project, results):
    secrets = [*CHILDREN, "KID-AZQ", "tape-", LEFT_OUT, TIER, LONE, "ward", "take.wav", "sheet.csv", "/mnt"]
    sent = {path.name: path.read_text("utf-8") for path in results.glob("figures/*.[cs][sv][vg]")}
    sent |= {
        "report": (results / "report.html").read_text("utf-8"),
        "outline": json.dumps(project[1], default=repr),
    }
    for name, text in sent.items():
        plain = re.sub(r'base64,[^"]*', "", text).casefold()
        assert [
            secret for secret in secrets if re.search(rf"(?<![a-z]){re.escape(secret.casefold())}", plain)
        ] == [], name
    assert all(text in words(results / "lab.html") for text in [*CHILDREN, f"{CHILDREN[0]} = {CHILDREN[1]}"])


def test_every_exclusion_is_counted(results):
    assert "The sheet has 27 rows, and excludes 3 of them." in words(results / "report.html")
    assert dict(table(results, "cohort-clinic-exclusions-table")["Reason", "Count"].rows()) == {
        "'=2+2": 1,
        "[id] cried; see [id]": 1,
        "broken file [path] <b>twice</b>": 1,
        "Labelled [label]": 24,
    }


def test_labels_stay_text_in_figures_and_spreadsheets(results):
    drawn = ElementTree.parse(results / "figures" / "study-groups-group-subgroups.svg").getroot().itertext()
    assert any(f"Room {LEVELS[0]}" in text for text in drawn)
    cells = [
        cell
        for path in results.glob("figures/*.csv")
        for row in csv.reader(path.read_text("utf-8").splitlines())
        for cell in row
    ]
    assert "'=1+1" in cells
    assert not [cell for cell in cells if cell.startswith(("=", "@", "+"))]


def test_each_figure_and_table_has_its_files_and_is_marked_synthetic(results):
    for svg in results.glob("figures/*.svg"):
        assert "SYNTHETIC DATA" in svg.read_text("utf-8")
        assert b"/Type3" not in (pdf := svg.with_suffix(".pdf").read_bytes()) and pdf.startswith(b"%PDF")
        assert set(table(results, svg.stem)["synthetic"]) == {"yes"}
    page = (results / "report.html").read_text("utf-8")
    assert page.count("<table") == len(list(results.glob("figures/*-table.csv")))
    assert "Synthetic data" in words(results / "lab.html")


def test_the_headline_is_not_the_best_test_score(results):
    opening = table(results, "summary-verdicts-table")
    assert opening["model", "statistic"].rows() == [
        ("auto", "r"),
        ("svm_egemaps", "uar"),
        ("frames", "identification_error"),
    ]
    found = pl.read_parquet(results / "studies/scores/statistics.parquet")
    r = dict(found.filter(subset="all", unit="recording", statistic="r")["model", "value"].rows())
    assert opening["value"][0] == pytest.approx(r["auto"]) and r["auto"] < r["linear_egemaps"]
    text = words(results / "report.html")
    assert f"r = {r['auto']:.2f} ({opening['low'][0]:.2f} to {opening['high'][0]:.2f})" in text
    assert f"linear_egemaps {r['linear_egemaps']:.2f}" in text


def test_the_verdict_is_that_of_the_headlined_model(results):
    opening = table(results, "summary-verdicts-table")
    assert opening["audit"].to_list() == ["passed", "flagged", "not_run"]
    assert "Not checked: site" in opening["verdict"][0]
    assert "background sound" in opening["verdict"][1] and "other columns" in opening["verdict"][1]


def test_a_result_that_was_not_set_against_chance_does_not_pass(opened):
    task = opened.studies[0].tasks[0]
    vars(task)["audit"] = task.audit.with_columns(
        check=pl.col("check").replace({"chance": "site", "site": "chance"})
    )
    assert audit.verdict(task).kind == "not_run"


def test_a_flag_on_another_test_set_reaches_the_verdict(opened):
    task = opened.studies[0].tasks[0]
    elsewhere = task.audit.filter(check="chance").with_columns(
        corpus=pl.lit("home"), status=pl.lit("flagged")
    )
    vars(task).update(audit=pl.concat([task.audit, elsewhere]), test_sets=["clinic", "home"])
    verdict = audit.verdict(task)
    assert verdict.kind == "flagged" and verdict.text.endswith("On home, flagged for chance.")


def test_the_report_says_what_a_reader_must_know(results):
    text = words(results / "report.html")
    for phrase in (
        "research tool",
        "The quick budget was used",
        f"{NO_P[:-1]} (svm_egemaps)",
        "mean (sd) over runs",
        "in the validation children",
        "There is nothing to show: this needs",
        "At a prevalence of 2%",
    ):
        assert phrase in text
    assert table(results, "quality-clinic-concerns-table")["Recordings"].to_list() == [
        "1 of 24",
        *["0 of 24"] * 3,
    ]


def test_real_data_at_the_paper_budget_gets_no_such_notice(opened):
    for part in (*opened.corpora.values(), *opened.studies):
        part.outline.update(synthetic=False, budget="paper")
    (only,) = summary.section(opened).blocks
    assert "synthetic" not in str(only.rows)


def test_the_confusion_matrix_agrees_with_the_statistics(opened):
    task = opened.studies[1].tasks[0]
    for model in task.models:
        counts = plots.confusion_counts(task, model, "clinic")
        assert counts["count"].sum() == 24
        assert counts["truth"].to_list() == [CLASSES[0]] * 2 + [CLASSES[1]] * 2
        expected = [task.result(model, "clinic", name)["value"] for name in ("specificity", "sensitivity")]
        assert counts["share"].to_list()[::3] == pytest.approx(expected)


def test_estimates_are_averaged_over_repeats_and_drawn_by_visit(results):
    drawn = table(results, "study-scores-sa-estimates")
    rows = pl.read_parquet(results / "studies/scores/sa/predictions.parquet").filter(model="auto")
    for visit in ("T1", "T2"):
        own = (rows.filter(recording=f"tape-{child}-{visit}")["predicted"].mean() for child in CHILDREN)
        assert sorted(drawn.filter(panel=f"Visit {visit}")["predicted"]) == pytest.approx(sorted(own))


def test_no_label_is_cut_off_at_a_figures_edge(opened):
    with style.applied():
        sections = (
            study.section(each, lambda name: load(f"vocalmark.analyses.{name}:SECTION"))
            for each in opened.studies
        )
        parts = [part for section in sections for part in section.blocks]
        for plot in (b for part in parts for b in getattr(part, "blocks", []) if isinstance(b, Plot)):
            style.lay_out(plot.figure, synthetic=True)
            box = plot.figure.get_tightbbox()
            assert min(box.min) > -0.01 and (box.max < plot.figure.get_size_inches() + 0.01).all(), plot.name


def test_the_methods_say_what_ran_and_cite_in_order(opened):
    text, references = methods.sections(opened, {"versions": {"vocalmark": "1.2.3"}})
    scores, groups = (str(part.blocks) for part in text.blocks[1:])
    for phrase in (
        "3-fold cross-validation, repeated 2 times",
        "averaged over the repeats",
        "2,000 bootstrap samples of children",
        "each shuffle refitted auto and linear_egemaps",
        "within the test folds",
        "sets its own tasks, models and splits",
        "extractor is closed",
    ):
        assert phrase in scores
    assert "mean over the fits" in groups and "refitted linear_egemaps." in groups
    assert "test folds" not in groups and "Departures" not in groups
    works = references.blocks[0].items
    cited = [int(n) for found in re.findall(r" \[([\d, ]+)\]\.", str(text.blocks)) for n in found.split(",")]
    assert list(dict.fromkeys(cited)) == list(range(1, len(works) + 1))
    assert sum("ASDSpeech" in work for work in works) == 1


def test_a_time_line_shows_each_source_apart():
    segments = pl.DataFrame(
        [(0.0, 20.0, "child", "annotation"), (50.0, 65.0, "child", "automatic")],
        schema=["start", "end", "speaker", "source"],
        orient="row",
    )
    child, adult = timeline.lanes(segments, 100.0, 10)
    assert child.paths == {"annotation": "M0 6V0H2V6Z", "automatic": "M5 6V0H6V3H7V6Z"}
    assert adult.paths == {}


@pytest.mark.parametrize(
    ("count", "seconds", "segments", "most_bytes"), [(20_000, 600.0, 10, 5e6), (2, 57_600.0, 40_000, 1e5)]
)
def test_a_large_corpus_with_no_studies_gets_small_pages(
    project, tmp_path, count, seconds, segments, most_bytes
):
    names = [f"tape {number}" for number in range(count)]
    outline = {
        "corpora": [project[1]["corpora"][0] | {"recordings": count, "columns": [], "synthetic": False}],
        "studies": [],
    }
    with contextlib.chdir(tmp_path):
        sheet = pl.DataFrame({"recording": names[::-1], "participant": names})
        made_up.write_corpus("clinic", sheet, np.random.default_rng(0), seconds, segments)
        made_up.write_report(outline)
    report, page = tmp_path / "results/report.html", tmp_path / "results/lab.html"
    assert "This project has no studies" in words(report) and "ynthetic" not in words(report)
    assert "SYNTHETIC" not in next(tmp_path.glob("results/figures/*.svg")).read_text("utf-8")
    assert report.stat().st_size < 1e5 and page.stat().st_size < most_bytes
    listed = re.findall(r"<h3>(.*?) <", page.read_text("utf-8"))
    assert len(listed) == min(count, lab.MOST_RECORDINGS)
    assert listed[0] == names[-1]  # the clipped one
