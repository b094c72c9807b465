"""Every key of config.yaml, defined once. The reference in the manual is generated from this file."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    field_validator,
    model_validator,
)

from vocalmark.config.names import EVERY_COLUMN, NAME
from vocalmark.tables.read import column_name


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _by_column(value: Any) -> Any:
    return value if isinstance(value, dict) else {EVERY_COLUMN: value}


SEGMENTER_WORDS = SHIPPED_SEGMENTER, NO_SEGMENTER = "default", "none"
Name = Annotated[str, Field(pattern=f"^{NAME}$")]
Names = Annotated[list[str], BeforeValidator(_listed)]
Column = Annotated[str, AfterValidator(column_name)]
Columns = Annotated[list[Column], BeforeValidator(_listed)]
Values = Annotated[dict[Column, Names], BeforeValidator(_by_column)]
Share = Annotated[float, Field(ge=0, le=1_000_000)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, allow_inf_nan=False)


class Synthetic(Section):
    """A synthetic cohort with planted effects."""

    children: int = Field(default=24, ge=8, le=2000)
    """How many children."""
    visits: int = Field(default=2, ge=1, le=2)
    """Recordings per child."""
    seconds: float = Field(default=30, ge=10, le=3600)
    """The length of each recording."""
    seed: int = Field(default=0, ge=0)
    """Another seed gives other children."""


class Asdspeech(Section):
    """The feature matrices and ADOS-2 scores that Eni et al. published."""

    folder: str | None = None
    """A local copy of the authors' files, in place of the download."""
    url: str | None = None
    """A mirror of the authors' `data` folder."""


class Corpus(Section):
    """A set of recordings. Give one of `recordings`, `synthetic` and `asdspeech`."""

    recordings: str | None = None
    """The sheet: CSV, TSV or XLSX, with one row per recording."""
    synthetic: Synthetic | None = None
    """Synthesise the recordings."""
    asdspeech: Asdspeech | None = None
    """Fetch the published ASDSpeech data."""
    columns: dict[Column, str] = {}
    """The sheet's own header for a column, as in `{participant: Child ID}`."""
    missing: Values = {}
    """The sheet's codes for a missing value: `[-99, pending]` in all columns, or `{iq: [999]}` in one."""
    not_missing: Values = {}
    """Values that look like such codes and are real, as in `{word_count: [999]}`."""
    speakers: dict[str, Literal["child", "adult", "other", "ignore", "reviewed"]] = {}
    """What an annotation's label or tier name means, as in `{SPK_01: child}`."""
    segmenter: str | None = None
    """Unset, the shipped segmenter takes the rows with no annotation. `default` has it also complete partly
    annotated recordings, as a bundle's folder does with that bundle. `none` segments nothing."""
    kinds: str | None = None
    """A bundle of a task whose target is `kind`. It labels the kinds of the child's automatic segments."""
    features: Names = []
    """Feature tables to write even if no study needs them."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if sum(source is not None for source in (self.recordings, self.synthetic, self.asdspeech)) != 1:
            raise ValueError("name its sheet with `recordings: FILE` (or one of `synthetic`, `asdspeech`)")
        if self.kinds and self.segmenter == NO_SEGMENTER:
            raise ValueError(
                "`kinds` labels automatic segments, and `segmenter: none` makes none. Remove one"
            )
        return self

    @field_validator("segmenter")
    @classmethod
    def _word(cls, value: str | None) -> str | None:
        return value.lower() if value and value.lower() in SEGMENTER_WORDS else value

    @property
    def shipped(self) -> bool:
        """Whether its segmenter is the one that comes with vocalmark."""
        return not self.segmenter or self.segmenter == SHIPPED_SEGMENTER


class Task(Section):
    """Something to predict. Give `target` or `sum`."""

    target: Column | None = None
    """A column of the sheet, or `speaker`, `kind`, `voice` or `diarization`."""
    sum: Names = []
    """Tasks whose scores, and estimates, add up to this one."""
    classes: dict[str, Names] | list[str] | None = None
    """Each class with its values, as in `{atypical: [ASD, DYS], typical: TD}`, or a list of values to keep.
    The value `*` stands for all the others. Rows with a value that is not named are left out, and counted."""
    positive: str | None = None
    """Of two classes, the one that sensitivity refers to. Default: the one that reads as a case (`ASD`,
    `yes`, `1`) or is not a control (`TD`, `no`, `0`); else the last in alphabetical order."""
    scale: tuple[float, float] | None = None
    """A score's lowest and highest values, to which estimates are clipped. Known for ADOS-2 columns."""

    @model_validator(mode="after")
    def _target_or_sum(self) -> Self:
        if (self.target is None) == (not self.sum):
            raise ValueError("give either `target: COLUMN` or `sum: [TASK, TASK]`")
        if self.scale and self.scale[0] >= self.scale[1]:
            raise ValueError(f"scale {list(self.scale)} must go from low to high")
        return self


class Splits(Section):
    """Who is trained on and who is tested. No method puts one child on two sides."""

    method: Literal["holdout", "kfold", "nested", "given", "leave_one_out", "external"] = "kfold"
    """`given` follows the sheet's `split` column. `external` tests on `test_corpora` alone."""
    ratios: tuple[Annotated[Share, Field(gt=0)], Share, Annotated[Share, Field(gt=0)]] = (8, 1, 1)
    """`holdout`: the shares of children for training, validation and test."""
    count: int = Field(default=5, ge=2, le=1000)
    """`kfold`: the number of folds."""
    repeats: int = Field(default=1, ge=1, le=1000)
    """`kfold`: the number of reshuffles."""
    m: int = Field(default=20, ge=1, le=1000)
    """`nested`: outer draws of test children."""
    n: int = Field(default=1, ge=1, le=100)
    """`nested`: reshuffles of the inner k-fold."""
    k: int = Field(default=10, ge=2, le=100)
    """`nested`: inner folds. Each validates one model."""
    fitted_folds: int | None = Field(default=None, ge=1)
    """`nested`: fit only this many of the `k` folds. Default: all."""
    test_share: float = Field(default=0.15, gt=0, lt=1)
    """`nested`: the share of children that each draw holds out."""
    validation_share: float = Field(default=0.2, gt=0, lt=1)
    """The share of training children that validate, where the method does not name them."""
    by: Column = "participant"
    """`leave_one_out`: the column whose values are left out in turn."""
    group: Column | None = None
    """A column, such as `family`, whose rows stay together as one child's do."""
    balance: Columns | None = None
    """Columns to balance beside the label. Default: the study's `covariates`."""
    test_examples: int | None = Field(default=None, ge=1)
    """Draw at most this many examples of each class from each of `test_corpora`, anew for each split."""


class Examples(Section):
    """How recordings are cut into examples."""

    cut: Literal["utterances", "pieces", "windows"] = "utterances"
    """`pieces` cuts each utterance into lengths of `seconds`; `windows` cuts the whole recording so."""
    seconds: float = Field(default=1.0, ge=0.1, le=30)
    """The length of a piece or window."""
    shortest: float = Field(default=0.0, ge=0)
    """Utterances shorter than this many seconds are dropped."""
    longest: float = Field(default=30.0, gt=0)
    """Utterances are truncated to this many seconds."""
    overlaps: bool = True
    """Whether to keep utterances during which someone else vocalizes."""
    predict: Literal["example", "recording"] = "example"
    """`recording` gives one prediction per recording, also for one in which the child is silent."""


class Study(Section):
    """A question: tasks, models and splits on one corpus. A key given here replaces the preset's."""

    corpus: str
    """The corpus to learn from."""
    preset: Literal["severity", "detection", "transfer", "language_sample", "segmentation"] | None = None
    """A published method to start from."""
    test_corpora: Names = []
    """Further corpora to test on. Their children are removed from training, and counted."""
    pretrain_corpus: str | None = None
    """The corpus that `gru_pretrained` learns from first. Its tested children are removed."""
    noise_corpus: str | None = None
    """A corpus of noise clips that join each test set of a `voice` task."""
    tasks: dict[Name, Task] = {}
    """What to predict, by a name of your choice."""
    models: Names = ["auto"]
    """The models to fit. Each runs on the tasks that it suits."""
    settings: dict[str, dict[str, Any]] = {}
    """Changes to a model's settings, as in `{score_cnn: {patience: 10}}`."""
    grid: dict[str, dict[str, list[Any]]] = {}
    """Settings to search on the validation children, as in `{gru: {dropout: [0.1, 0.3]}}`."""
    examples: Examples = Examples()
    """How recordings are cut into examples."""
    splits: Splits = Splits()
    """Default: the sheet's `split` column if it is filled in, else the preset's method, else 5-fold."""
    covariates: Columns | None = None
    """Columns that the splits balance, and that the audit tries in place of the voice. Default: the splits
    balance `sex` and `age_months`; the audit tries those, `site`, `examiner`, `module` and
    `language_level`."""
    analyses: Names = []
    """Further [tables and figures](report.md#analyses), as in `[stability, anova]`. Default: the preset's."""
    subgroups: Annotated[list[Columns], BeforeValidator(_listed)] = []
    """Columns to report results by, beside the preset's, `sex` and `age_months`. A number is split at its
    median. `[visit, sex]` as one entry compares the sexes within each visit."""
    budget: Literal["quick", "paper"] = "quick"
    """`paper` uses the published settings. `quick` shrinks epochs, searches, ensembles and repeats."""
    permutations: int = Field(default=1000, ge=0, le=100_000)
    """Shuffles for each permutation test."""
    prevalence: float | None = Field(default=None, gt=0, lt=1)
    """The positive class's share where the model would be used, for predictive values. Default: its
    share among the tested."""
    seed: int = Field(default=0, ge=0)
    """Fixes the splits, the fits and the resampling."""


class Cluster(Section):
    """Where `--profile slurm` submits. Nothing here changes a result."""

    account: str | None = None
    """The account to charge. Default: your default account."""
    partition: str | None = None
    """The partition for CPU jobs. Default: the cluster's default."""
    gpu_partition: str | None = None
    """The partition for GPU jobs, or `none` to run them on CPUs. Default: one that has GPUs, if any does."""
    gpu_request: str = Field(default="gpus", pattern=r"^(gpus|gres)(:[\w.-]+)?$")
    """`gpus` asks with `--gpus=1`, `gres` with `--gres=gpu:1`. A model can follow, as in `gres:a100`."""
    max_memory_mb: int | None = Field(default=None, ge=500)
    """No job asks for more, even on a retry. Default: the partition's largest node."""
    max_minutes: int | None = Field(default=None, ge=1)
    """No job asks for longer. Default: the partition's limit."""


class Config(Section):
    """The top level."""

    corpora: dict[Name, Corpus] = Field(min_length=1, max_length=200)
    """Sets of recordings, by a name of your choice."""
    studies: dict[Name, Study] = Field(default={}, max_length=200)
    """Questions to answer, by a name of your choice. With none, a run builds the corpus tables."""
    cluster: Cluster = Cluster()
    """SLURM settings."""
