"""`stress: bundle`: a condition's clips as another study made them."""

from earwitness.conditions.base import Condition
from earwitness.study.keys import ExistingPath


class BundledCondition(Condition, frozen=True):
    # `{corpus}` stands for each corpus's name.
    path: ExistingPath
