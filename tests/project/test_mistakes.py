"""Every mistake that can be seen without long work is named, with its place and its remedy."""

import pytest

from vocalmark.errors import UserError

from projects import plan, project_of, rows_of, snakemake, vocalmark, write_config

TASK = {"corpus": "lab", "tasks": {"t": {"target": "diagnosis"}}}


def problems(folder):
    with pytest.raises(UserError) as error:
        plan(folder)
    return str(error.value)


@pytest.mark.parametrize(
    ("study", "words"),
    [
        (TASK | {"modles": ["auto"]}, "studies.s.modles: there is no key 'modles'. Did you mean 'models'?"),
        (TASK | {"splits": {"methd": "kfold"}}, "Did you mean 'method'?"),
        (TASK | {"splits": {"method": "kfolds"}}, "found 'kfolds'. Did you mean 'kfold'?"),
        (TASK | {"splits": {"count": "five"}}, "studies.s.splits.count: found 'five'"),
        (
            TASK | {"splits": {"method": "holdout", "repeats": 3}},
            "splits.repeats belongs to the method `kfold`",
        ),
        (TASK | {"splits": {"method": "external"}}, "test_corpora"),
        (TASK | {"splits": {"method": "given"}}, "`split` is empty"),
        (TASK | {"splits": {"method": "leave_one_out", "by": "visit"}}, "both trained on and tested"),
        (TASK | {"splits": {"count": 13}}, "the class 'TD' has 12 of the 13 children"),
        (TASK | {"splits": {"group": "family"}}, "has no column 'family'"),
        (TASK | {"models": ["score_ccn"]}, "Did you mean 'score_cnn'?"),
        (TASK | {"models": ["gru_pretrained"]}, "no `pretrain_corpus`"),
        (TASK | {"models": ["siamese_adapted"]}, "would give away that child's label"),
        (TASK | {"models": ["score_cnn"], "settings": {"score_cnn": {"epoch": 1}}}, "Did you mean 'epochs'?"),
        (TASK | {"models": ["score_cnn"], "settings": {"score_cnn": {"epochs": 0}}}, "out of range"),
        (TASK | {"analyses": ["stabilty"]}, "there is no analysis 'stabilty'. Did you mean 'stability'?"),
        (TASK | {"corpus": "labs"}, "Did you mean 'lab'?"),
        (
            TASK | {"tasks": {"t": {"target": "diagnoses"}}},
            "has no column 'diagnoses'. Did you mean 'diagnosis'?",
        ),
        (TASK | {"tasks": {"t": {"target": "diagnosis", "positive": "AD"}}}, "`positive` is 'AD'"),
        (
            TASK | {"tasks": {"t": {"target": "diagnosis", "classes": {"a": "ADS", "b": "TD"}}}},
            "`classes` names 'ads'",
        ),
        (TASK | {"tasks": {"t": {"target": "ados_sa", "scale": [0, 5]}}}, "Give a number from 0 to 5"),
        (TASK | {"tasks": {"../t": {"target": "diagnosis"}}}, "becomes a folder's name"),
        (
            TASK | {"models": ["linear_whisper"], "settings": {"linear_whisper": {"encoder": "data/wisper"}}},
            "there is no folder",
        ),
        (
            TASK | {"tasks": {"t": {"target": "diagnosis", "classes": {"typical": "control", "other": "*"}}}},
            "`*` would put 'TD'",
        ),
        ({"corpus": "lab"}, "it has no tasks"),
    ],
)
def test_a_mistake_in_a_study(tmp_path, cohort, study, words):
    found = problems(project_of(tmp_path, rows_of(cohort), {"s": study}))
    assert words in found
    assert "config.yaml" in found


def test_a_key_given_twice_is_not_silently_dropped(tmp_path):
    (tmp_path / "config.yaml").write_text("corpora:\n  a: {recordings: x.csv}\n  a: {recordings: y.csv}\n")
    assert "line 3: 'a' is given twice" in problems(tmp_path)


def test_yaml_turns_no_value_into_something_else(tmp_path, cohort):
    rows = [row | {"flag": "yes" if row["diagnosis"] == "ASD" else "no"} for row in rows_of(cohort)]
    project_of(tmp_path, rows)
    (tmp_path / "config.yaml").write_text(
        "corpora: {lab: {recordings: data/recordings.csv, speakers: {01: child}}}\n"
        "studies:\n  s:\n    corpus: lab\n    tasks: {t: {target: Flag, positive: no}}\n"
        "    models: score_cnn\n    settings: {score_cnn: {learning_rates: [1e-3]}}\n"
    )
    project = plan(tmp_path)
    assert project.config.corpora["lab"].speakers == {"01": "child"}
    assert project.studies["s"].tasks["t"].target.classes == ("yes", "no")
    assert project.studies["s"].models["t"]["score_cnn"].settings["learning_rates"] == [0.001]


def test_all_problems_come_at_once_before_any_job_and_without_a_traceback(tmp_path, cohort):
    rows = rows_of(cohort)
    rows[0]["audio"] = "gone.wav"
    rows[3]["ados_sa"] = "40"
    (tmp_path / "noise.wav").write_text("not sound")
    rows[5]["audio"] = str(tmp_path / "noise.wav")
    project_of(
        tmp_path, rows, {"s": TASK | {"tasks": {"t": {"target": "iq"}}}, "other": TASK | {"models": ["svn"]}}
    )
    for said in (vocalmark("check", tmp_path, check=False), snakemake(tmp_path, check=False).stderr):
        assert all(
            words in said for words in ("row 2", "gone.wav", "row 5", "row 7", "noise.wav", "'iq'", "'svn'")
        )
        assert "Traceback" not in said
    assert not (tmp_path / "results").exists()


def test_every_fault_of_one_row_is_named_and_nothing_is_dropped_in_silence(tmp_path, cohort):
    row = rows_of(cohort)[0]
    (tmp_path / "a.txt").write_text("1\t2\tSPK_07\n")
    found = problems(
        project_of(
            tmp_path, [row | {"audio": "gone.wav", "annotation": str(tmp_path / "a.txt"), "usable": "No"}]
        )
    )
    assert all(words in found for words in ("gone.wav", "speakers: {SPK_07", "still in the study"))
    (tmp_path / "a.csv").write_text("start,end,speaker,kind\n0.1,2,child,echolalia\n8,10,adult,\n")
    said = vocalmark(
        "check", project_of(tmp_path, [row | {"annotation": str(tmp_path / "a.csv"), "annotated_to": "5"}])
    )
    assert "1 annotation rows skipped: outside the annotated span" in said
    assert "'echolalia' (1)" in said


def test_a_recording_with_no_annotation_is_not_taken_for_a_silent_child(tmp_path, cohort):
    rows = rows_of(cohort)
    rows[2]["annotation"] = ""
    said = problems(project_of(tmp_path, rows, {"s": TASK}, segmenter="none"))
    assert "row 4: nothing says when the child vocalizes" in said


def test_check_sums_up_a_sound_project_without_torch(tmp_path, cohort):
    rows = rows_of(cohort)
    rows[0]["exclude"], rows[4]["ados_sa"] = "microphone failed", "NA"
    project_of(tmp_path, rows, {"s": {"preset": "severity", "corpus": "lab"}})
    said = vocalmark("check", tmp_path, python=["-X", "importtime"])
    assert all(
        words in said
        for words in (
            "47 recordings",
            "1 excluded: microphone failed",
            "regression of ados_sa",
            "1 left out: it has no ados_sa",
            "fits",
        )
    )
    assert "| torch" not in said.replace("  ", "")


def test_init_writes_a_project_and_overwrites_nothing(tmp_path, cohort):
    assert "48 recordings, 48 of them with an annotation" in vocalmark(
        "init", tmp_path / "new", "--from", cohort
    )
    assert "participant" in vocalmark("check", tmp_path / "new", check=False)
    write_config(tmp_path)
    before = (tmp_path / "config.yaml").read_text()
    assert "exists already" in vocalmark("init", tmp_path, "--example", "demo", check=False)
    assert (tmp_path / "config.yaml").read_text() == before
