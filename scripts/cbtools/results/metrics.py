"""Chooses the metric by which rows are compared.

A collective's mean over ranks favours algorithms in which most ranks leave early. In a linear reduce on 32 ranks, for
example, 31 ranks send and return at once while the root works on. So a collective is compared by its completion time,
and under an arrival pattern by the time after the last entry, which does not include the planned wait.

Not every file has those times. Each row therefore has a list of metrics, best first, and rows that are compared with
each other use the first metric that all of them have.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from .model import AFTER_LAST_ENTRY, COMPLETION, MAX_OVER_RANKS, MEAN_OVER_RANKS, Metric, Row, Series

# A log does not say whether its benchmark is a collective, so the name must. Any ending may follow, as in gatherv or
# bcast_persistent.
_COLLECTIVE = re.compile(r"i?(neighbor_)?(all(gather|reduce|toall)|barrier|bcast|(ex)?scan|gather|reduce(?!_local)"
                         r"|scatter)")


@lru_cache(maxsize=None)
def is_collective(series: Series) -> bool:
    return bool(series.arrival or _COLLECTIVE.match(series.benchmark))


def candidates(row: Row, wanted: Metric | None) -> list[Metric]:
    """Returns the metrics that suit the row's benchmark, best first. `wanted` is the user's choice, if any."""
    if not is_collective(row.series):
        return [COMPLETION, row.metric] if wanted == COMPLETION else [row.metric]
    # cb_run may put another time than the mean over ranks in time_us.
    mean = MEAN_OVER_RANKS if row.fields.get("run_time", "average") == "average" else (
        MEAN_OVER_RANKS._replace(field="avg_us"))
    if wanted == MEAN_OVER_RANKS:
        return [mean]
    times = [COMPLETION, MAX_OVER_RANKS, mean]
    if row.series.arrival:
        return [AFTER_LAST_ENTRY, *times]
    return [wanted, *times] if wanted and wanted not in times else times


def common_metric(rows: Sequence[Row], wanted: Metric | None) -> Metric:
    """Returns the best metric that all of these rows of one benchmark have, or the last resort if there is none."""
    *preferred, last_resort = candidates(rows[0], wanted)
    return next((metric for metric in preferred if all(row.value(metric.field) is not None for row in rows)),
                last_resort)
