"""Is B faster than A?

compare(sides) -> Comparison
estimates(launches) -> {Series: (Metric, {bytes: Estimate})}, for one side on its own
summary(table) -> a sentence; size_text(bytes) -> "1 MiB"; METHOD is a paragraph on the statistics
"""

from .model import Change, Comparison, Difference, Estimate, Table, Verdict

__all__ = ["Change", "Comparison", "Difference", "Estimate", "Table", "Verdict"]
