#!/usr/bin/env bats

@test "the release builds and runs with each compiler and library, and under the sanitizers" {
    set -o pipefail
    "$BATS_TEST_DIRNAME/../scripts/check-release" 2>&1 3>&- | sed 's/^/# /' >&3
}
