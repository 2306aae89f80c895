"""Baseline tag recommenders: the four co-occurrence strategies of the Flickr study, and the most frequent tags."""

from scoring.baselines.recommending import recommend
from scoring.baselines.strategies import Strategy
from scoring.baselines.tuning import tune
from scoring.core.records import PhotoRecord
from scoring.sampling import sample

__all__ = ["PhotoRecord", "Strategy", "recommend", "sample", "tune"]
