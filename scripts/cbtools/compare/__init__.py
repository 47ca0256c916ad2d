"""Is B faster than A?"""

from .comparison import compare, doubts_alone
from .model import Change, Comparison, Difference, Estimate, Table, Verdict
from .samples import collect, collect_sides, estimates
from .statistics import METHOD
from .wording import size_text, summary

__all__ = ["METHOD", "Change", "Comparison", "Difference", "Estimate", "Table", "Verdict", "collect", "collect_sides",
           "compare", "doubts_alone", "estimates", "size_text", "summary"]
