"""Where things lie: the workflow's own files, the jobs' outputs, and the results under their fixed names."""

from dataclasses import dataclass
from pathlib import Path

PACKAGE = Path(__file__).parent
RESULTS = "results"
STATE = ".snakemake/vocalmark"  # what a run keeps for itself; deleting it loses no result
CACHE = f"{RESULTS}/cache"  # each job's output, under a key that hashes all that went into it
HEARD = f"{CACHE}/heard"  # by a digest of a model's weights, the ids that it was trained on
PUBLISHED = f"{RESULTS}/.published"  # which key each result has, and which files are ours
LOGS = f"{RESULTS}/logs"
PUBLISHING = ("clear", "withdraw", "publish")  # the rules that only give results their fixed names

ANSWERS = "answers/{corpus}.csv"  # beside the config. It is the lab's work, and no run writes it

SOURCE = RESULTS + "/sources/{corpus}"
CORPUS = RESULTS + "/corpora/{corpus}"
RECORDINGS = CORPUS + "/recordings.parquet"
SEGMENTS = CORPUS + "/segments.parquet"
COVERAGE = CORPUS + "/coverage.parquet"
VOCALIZATIONS = CORPUS + "/vocalizations.parquet"
MEASURES = CORPUS + "/measures.parquet"
REVIEW = CORPUS + "/review.csv"
QUESTIONS = CORPUS + "/questions.csv"
FEATURES = RESULTS + "/features/{corpus}/{table}.parquet"
STUDY = RESULTS + "/studies/{study}"
SPLITS = STUDY + "/splits.parquet"
STATISTICS = STUDY + "/statistics.parquet"
AUDIT = STUDY + "/audit.parquet"
PREDICTIONS = STUDY + "/{task}/predictions.parquet"
SCORES = STUDY + "/{task}/scores"
ANALYSIS = STUDY + "/analyses/{analysis}.parquet"
BUNDLE = RESULTS + "/models/{study}/{task}/{model}"
PROVENANCE = RESULTS + "/provenance.json"
REPORT = RESULTS + "/report.html"
LAB_PAGE = RESULTS + "/lab.html"
SUMMARY = RESULTS + "/summary.txt"
FIGURES = RESULTS + "/figures"
# Those that Snakemake knows of, within results/. A folder stands behind one of its files.
NAMES = (
    r"((corpora|features)/[^/]+/[^/]+|studies/.+)\.parquet|studies/[^/]+/(statistics|audit|comparisons)\.csv"
    r"|models/.+/bundle\.json|figures/README\.txt|(report|lab)\.html|summary\.txt|provenance\.json"
)


@dataclass(frozen=True, order=True)
class Output:
    """The folder that a job makes. A spec that holds one has it as an input."""

    rule: str
    path: str

    def __truediv__(self, name: str) -> Path:
        return Path(self.path, name)


def cached(rule: str) -> str:
    """The pattern of a rule's outputs. `place` names a corpus, or a study with its task and model."""
    return f"{CACHE}/{rule}/{{place}}/{{key}}"


def log_of(rule: str) -> str:
    return f"{LOGS}/{rule}/{{place}}/{{key}}.log"


def workflow_root() -> Path:
    """The folder of the Snakefile: inside an installed package, or the top of a checkout."""
    return PACKAGE / "pipeline" if (PACKAGE / "pipeline").is_dir() else PACKAGE.parents[1]
