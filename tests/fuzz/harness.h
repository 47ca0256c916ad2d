/* What the fuzz targets share. A broken promise aborts, which is how libFuzzer learns of it. */
#ifndef CB_FUZZ_HARNESS_H
#define CB_FUZZ_HARNESS_H

#include "common/cli/cli.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

_Noreturn void broken(const char *promise, const char *file, int line);
#define REQUIRE(condition) ((condition) ? (void)0 : broken(#condition, __FILE__, __LINE__))

/* Sets what the parsers find in any file that they open. */
void fill_file(const void *data, size_t size);

/* A refusal has one line of text, and a success has none. */
void check_verdict(bool accepted, const struct cb_error *error);

/* What the rest of cb relies on in accepted settings, and in the sizes that follow from them. */
void check_settings(const struct cb_program *program, const struct cb_settings *settings);

/* Parses and checks. Returns the settings, which last until the next call, or NULL after a refusal. */
const struct cb_settings *parse(const struct cb_program *program, char **argv, char **environment);

#endif
