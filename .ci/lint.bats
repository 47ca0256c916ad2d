#!/usr/bin/env bats

@test "the linters find nothing" {
    "$BATS_TEST_DIRNAME/../scripts/lint" 3>&-
}
