#!/usr/bin/env bats
# The tests in tests/python, of cb_sweep and cb_report.

load helpers/all

@test "the Python tests pass" {
    needs_analysis
    "$ANALYSIS_PYTHON" -c 'import pytest' 2>/dev/null || without "needs pytest"
    LIMIT=600 capture env PYTHONPATH="$SOURCE_DIR/scripts" BUILD_DIR="$BUILD_DIR" \
        "$ANALYSIS_PYTHON" -m pytest -q -rfEs --tb=short -p no:cacheprovider --basetemp="$PWD/pytest" "$SOURCE_DIR/tests/python"
    tail -n 100 out
    exited 0
    grep -E '^SKIPPED|^[0-9]+ passed' out | sed 's/^/# pytest: /' >&3
}
