"""Is B faster than A?"""

from .comparison import compare, doubts_alone
from .model import Change, Comparison, Difference, Estimate, Table, Verdict
from .samples import estimates
from .statistics import METHOD
from .wording import size_text, summary

__all__ = ["METHOD", "Change", "Comparison", "Difference", "Estimate", "Table", "Verdict", "compare", "doubts_alone",
           "estimates", "size_text", "summary"]
