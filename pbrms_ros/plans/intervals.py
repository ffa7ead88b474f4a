"""How sure a measured mean is."""

import math
from collections.abc import Sequence
from statistics import fmean, stdev

from scipy.special import stdtrit  # scipy.stats takes far longer to import.


def interval_95(sample: Sequence[float], digits: int) -> list[float]:
    """Student's interval for the mean of two or more values."""
    half = float(stdtrit(len(sample) - 1, 0.975)) * stdev(sample) / math.sqrt(len(sample))
    return [round(fmean(sample) + way * half, digits) for way in (-1, 1)]
