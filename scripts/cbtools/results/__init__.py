"""Reading cb's result files and the logs of OSU and IMB."""

from .files import holds_results, load
from .model import BANDWIDTH, BUS, COMPLETION, TIME, Launch, Metric, Record, Results, Row, Series, Side
from .sides import load_sides

__all__ = ["BANDWIDTH", "BUS", "COMPLETION", "TIME", "Launch", "Metric", "Record", "Results", "Row", "Series", "Side",
           "holds_results", "load", "load_sides"]
