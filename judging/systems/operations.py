"""Making baseline runs, and tuning them."""

from judging.jobs.operations import Operation
from judging.models import Role
from judging.systems.options import RecommendOptions, TuneOptions
from judging.systems.recommending import recommend_runs
from judging.systems.tuning import tune_runs
from scoring.read.given.options import PHOTO_ROLES

RECOMMEND = Operation(
    name="recommend",
    title="Baseline runs",
    role=Role.RESEARCHER,
    options=RecommendOptions,
    run=recommend_runs,
    page="recommend",
    confirm="Store these runs",
    hint_files=("vocabulary",),
    column_roles=PHOTO_ROLES,
)
TUNE = Operation(
    name="tune",
    title="Tune the baselines",
    role=Role.RESEARCHER,
    options=TuneOptions,
    run=tune_runs,
    page="tune",
    confirm="Store the tuned runs",
    hint_files=("vocabulary",),
    column_roles=PHOTO_ROLES,
)
