# vocalmark: recordings and a sheet to segments, features, models and a report.
# The planner reads config.yaml and the sheets, checks them, and says what each job needs.

import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9")

# In a checkout, the package beside this file is the one to run, whether or not it is installed.
SOURCE = Path(workflow.basedir, "workflow")
if (SOURCE / "vocalmark").is_dir():
    sys.path.insert(0, str(SOURCE))

from vocalmark import layout
from vocalmark.config.names import NAME
from vocalmark.launch.bridge import connect

plan = connect(workflow)


wildcard_constraints:
    corpus=NAME,
    study=NAME,
    task=NAME,
    model=NAME,
    analysis=NAME,
    table=r"[\w.+-]+",
    key="[0-9a-f]{16}",


rule all:
    input:
        plan.targets,


include: "workflow/rules/sources.smk"
include: "workflow/rules/corpora.smk"
include: "workflow/rules/features.smk"
include: "workflow/rules/models.smk"
include: "workflow/rules/evaluation.smk"
include: "workflow/rules/report.smk"


onstart:
    plan.start()


onsuccess:
    plan.finish()


onerror:
    plan.explain_failure()
