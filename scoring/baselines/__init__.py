"""Baseline tag recommenders: the four co-occurrence strategies of the Flickr study, and the most
frequent tags.
"""

from scoring.core.records import PhotoRecord
from scoring.systems.recommending import recommend
from scoring.systems.sampling import sample
from scoring.systems.strategies import Strategy
from scoring.systems.tuning import tune

__all__ = ["PhotoRecord", "Strategy", "recommend", "sample", "tune"]
