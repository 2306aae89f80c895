"""Making baseline runs, tuning them, and predicting."""

from dataclasses import replace

from judging.jobs.operations import MODELS, Operation
from judging.models import Role
from judging.systems.images import admit_models
from judging.systems.options import VOCABULARY_HELP, PredictOptions, RecommendOptions, TuneOptions
from judging.systems.predicting import predict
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
    hint_help={"vocabulary": f"{VOCABULARY_HELP} With a corpus, the classes behind its numbers."},
    column_roles=PHOTO_ROLES,
)
#: The same work, as the job that it is when a strategy looks at images.
RECOMMEND_FROM_IMAGES = replace(
    RECOMMEND,
    name="recommend_from_images",
    title="Runs from images",
    page="recommend_from_images",
    queue=MODELS,
    admit=admit_models,
)
PREDICT = Operation(
    name="predict",
    title="Predict",
    role=Role.RESEARCHER,
    options=PredictOptions,
    run=predict,
    page="predict",
    confirm="Store these predictions",
    queue=MODELS,
    admit=admit_models,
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
