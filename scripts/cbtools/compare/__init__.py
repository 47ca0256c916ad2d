"""Decides at which message sizes one set-up is faster than another.

A launch is one start of a benchmark, and is one observation. A side is the launches of one set-up, and the first side
is the baseline. A series is one table of a benchmark, such as bcast on 4 ranks. A comparison has these steps:

- `samples` groups each side's launches by series, and keeps unlike set-ups apart.
- `matching` pairs the baseline's samples with the other side's, and `gaps` lists what finds no partner.
- `sizes` tests each size with the methods of `statistics`, after `outliers` has excluded disturbed launches.
- `ranking` and `arrivals` order three sides or more, and `gate` turns the tests into an exit status.
- `congestion` compares the impact factors of cb_congestion, which have no sizes to go through.
- `formats` and `ci_formats` write the result.

`comparison.compare` runs the steps from the samples to the ranking.
"""

from .comparison import compare, side_warnings
from .model import Change, Comparison, Difference, Estimate, Table, Verdict
from .samples import collect, collect_sides, estimates
from .statistics import METHOD
from .wording import size_text, summary

__all__ = ["METHOD", "Change", "Comparison", "Difference", "Estimate", "Table", "Verdict", "collect", "collect_sides",
           "compare", "estimates", "side_warnings", "size_text", "summary"]
