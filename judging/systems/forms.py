"""The forms that make baseline runs and tune them."""

from typing import Any

from judging.jobs.forms import JobForm
from judging.systems.operations import RECOMMEND, TUNE
from judging.systems.options import CORPUS_HELP, RecommendOptions, TuneOptions
from judging.web.forms import SeveralFilesField
from scoring.systems.strategies import MEANINGS


class RecommendForm(JobForm[RecommendOptions]):
    operation = RECOMMEND
    main = ("strategies", "uploads", "once_per_owner")
    more = (*MEANINGS, "prefix", "tag_separator")

    uploads = SeveralFilesField(label="Corpus", required=False, help_text=CORPUS_HELP)


class TuneForm(JobForm[TuneOptions]):
    operation = TUNE
    main = ("strategies", "measures", "uploads", "once_per_owner", "store")
    more = (*MEANINGS, "ignore_judgments", "hide", "seed", "prefix", "tag_separator")

    uploads = SeveralFilesField(label="Corpus", required=False, help_text=CORPUS_HELP)

    def __init__(self, *arguments: Any) -> None:
        # Here nothing is stored before the best settings have been seen and confirmed.
        super().__init__(*arguments, initial={"store": True})

    def needs_review(self) -> bool:
        return self.options().store
