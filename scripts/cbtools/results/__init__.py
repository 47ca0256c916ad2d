"""Reading cb's result files and the logs of OSU and IMB."""

from .files import holds_results, load
from .model import (AFTER_LAST_ENTRY, BANDWIDTH, BUS, COMPLETION, MEAN_OVER_RANKS, MESSAGE_RATE, TIME, Launch, Metric,
                    Record, Results, Row, Series, Side)
from .sides import load_sides

__all__ = ["AFTER_LAST_ENTRY", "BANDWIDTH", "BUS", "COMPLETION", "MEAN_OVER_RANKS", "MESSAGE_RATE", "TIME", "Launch",
           "Metric", "Record", "Results", "Row", "Series", "Side", "holds_results", "load", "load_sides"]
