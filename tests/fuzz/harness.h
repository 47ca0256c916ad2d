/* What the fuzz targets share. A failed REQUIRE aborts, which is how libFuzzer learns of it. */
#ifndef CB_FUZZ_HARNESS_H
#define CB_FUZZ_HARNESS_H

#include "common/cli/cli.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

_Noreturn void fail_requirement(const char *condition, const char *file, int line);
#define REQUIRE(condition) ((condition) ? (void)0 : fail_requirement(#condition, __FILE__, __LINE__))

/* Sets what the parsers find in any file that they open. */
void fill_file(const void *data, size_t size);

/* Requires that a refusal has one line of text, and that a success has none. */
void check_error(bool accepted, const struct cb_error *error);

/* Requires what the rest of cb relies on in accepted settings, and in the sizes that follow from them. */
void check_settings(const struct cb_program *program, const struct cb_settings *settings);

/* Parses and checks. Returns the settings, which last until the next call, or NULL after a refusal. */
const struct cb_settings *parse(const struct cb_program *program, char **argv, char **environment);

#endif
