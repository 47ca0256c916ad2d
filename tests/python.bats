#!/usr/bin/env bats
# The tests in tests/python, of cb_sweep and cb_report.

load helpers/all

@test "the Python tests pass" {
    local candidate found=
    for candidate in "$PYTHON" /usr/bin/python3; do
        if "$candidate" -c 'import matplotlib, numpy, pytest, scipy, tomllib' 2>/dev/null; then
            found=$candidate
            break
        fi
    done
    [ -n "$found" ] || skip "needs Python 3.11 with NumPy, SciPy, Matplotlib and pytest"
    LIMIT=600 capture env PYTHONPATH="$SOURCE_DIR/scripts" BUILD_DIR="$BUILD_DIR" \
        "$found" -m pytest -q -rfEs --tb=short -p no:cacheprovider --basetemp="$PWD/pytest" "$SOURCE_DIR/tests/python"
    tail -n 100 out
    exited 0
    grep -E '^SKIPPED|^[0-9]+ passed' out | sed 's/^/# pytest: /' >&3
}
