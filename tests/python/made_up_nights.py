"""Made-up nights. As a program, it prints how often `trend` is right: made_up_nights.py [HISTORIES]"""

import sys
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))

import made_up  # noqa: E402

from cbtools.trend.steps import find_steps  # noqa: E402


def simulate(seed, nights=30, launches=5, step=0, since=15, at=None, spikes=0, wild=0, tails=None, correlation=0,
             drift=0, sizes=21, launch_noise=0.05):
    """Returns times by night, size and launch. Nights vary by 2%, and launches by `launch_noise`.

    Half of each variance is common to all sizes, and `correlation` is between consecutive nights.
    `spikes` and `wild` are the shares of nights and of launches that take 1.5 to 3 times as long. `tails` gives the
    noise Student's t distribution with that many degrees of freedom. The times rise by `step` on the night `since`, at
    the size with the index `at` or else at all sizes, and by `drift` over all nights.
    """
    random = np.random.default_rng(seed)

    def noise(count):
        own, common = (random.standard_t(tails, shape) if tails else random.normal(size=shape)
                       for shape in ((nights, sizes, count), (nights, 1, count)))
        return (own + common) / np.sqrt(2)

    def slow(share, count):
        return np.log(random.uniform(1.5, 3, (nights, 1, count))) * (random.random((nights, 1, count)) < share)

    nightly = noise(1)
    for night in range(1, nights):
        nightly[night] = correlation * nightly[night - 1] + np.sqrt(1 - correlation ** 2) * nightly[night]
    logs = 0.02 * nightly + launch_noise * noise(launches) + slow(spikes, 1) + slow(wild, launches)
    logs += np.linspace(0, np.log1p(drift), nights)[:, None, None]
    stepped = slice(None) if at is None else slice(at, at + 1)
    logs[since:, stepped] += np.log1p(step)
    return np.exp(logs) * (2 + np.array(made_up.SIZES[:sizes]) / 5000)[:, None]


def findings(times):
    by_size = zip(made_up.SIZES, times.swapaxes(0, 1).tolist())
    return find_steps({size: dict(enumerate(nights)) for size, nights in by_size})


def outcomes(histories, **how):
    """Returns the share of simulated histories that have each of these findings.

    lasting: any lasting step. near: a lasting step within two nights of the true night. exact: one on the true night.
    within: one whose possible nights include the true night. drift: one that may be a drift. recent: a step that is not
    yet known to last.
    """
    since, counts = how.get("since", 15), np.zeros(6)
    for seed in range(histories):
        found = findings(simulate(seed, **how)).steps
        lasting = [step for step in found if step.lasting]
        counts += [bool(lasting), any(abs(step.night - since) <= 2 for step in lasting),
                   any(step.night == since for step in lasting), any(since in step.candidates for step in lasting),
                   any(step.gradual for step in lasting), len(lasting) < len(found)]
    return dict(zip(("lasting", "near", "exact", "within", "drift", "recent"), counts / histories))


def write_night(folder, night, times, hour=2, config="cb", run=None, **fields):
    """`times` has a dictionary by size for each launch. They begin ten minutes apart. Night 0 is 1 March 2026."""
    began = datetime(2026, 3, 1) + timedelta(days=night, hours=hour)
    sweep = folder / f"{began:%Y-%m-%d}-{700 + night}"
    for number, launch in enumerate(times):
        head = {"date": f"{began + timedelta(minutes=10 * number):%Y-%m-%dT%H:%M:%SZ}", "labels": {"config": config},
                **(run or {})}
        name = f"{fields.get('benchmark', 'bcast')}-{number + 1:03}.jsonl"
        made_up.write(sweep / config / name, made_up.records(launch, head, **fields))
    return sweep


CASES = {
    "no change": {},
    "no change, slow nights": dict(spikes=0.05),
    "no change, correlation 0.5": dict(correlation=0.5),
    "no change, correlation 0.9": dict(correlation=0.9),
    "no change, correlation 0.9, steady launches": dict(correlation=0.9, launch_noise=0.005),
    "no change, correlation 0.9, single size": dict(correlation=0.9, sizes=1),
    "5%": dict(step=0.05),
    "10%": dict(step=0.1),
    "10%, correlation 0.9": dict(step=0.1, correlation=0.9),
    "10%, three nights ago": dict(step=0.1, since=27),
    "10% at one of the sizes": dict(step=0.1, at=10),
    "10%, single size": dict(step=0.1, sizes=1),
    "20%, single size": dict(step=0.2, sizes=1),
    "drift of 20%": dict(drift=0.2),
}

if __name__ == "__main__":
    for name, how in CASES.items():
        shares = outcomes(int(sys.argv[1]) if sys.argv[1:] else 500, **how)
        print(f"{name:44}", *(f"{key} {100 * share:5.1f}%" for key, share in shares.items()), flush=True)
