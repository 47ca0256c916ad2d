"""Lets pytest find the package wherever it is started, and spares the tests some repeated work."""

import functools
import gc
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))


@pytest.fixture(scope="session", autouse=True)
def quicker():
    from cbtools import report_cli

    # Or the collector would walk all that SciPy and Matplotlib have imported, again and again.
    gc.freeze()
    with pytest.MonkeyPatch.context() as patch:
        # Hundreds of calls of main() take longer to build the parser than to do their work.
        patch.setattr(report_cli, "make_parser", functools.cache(report_cli.make_parser))
        yield
