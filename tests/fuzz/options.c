/* Fuzzes both grammars and the variables. An input has one word on each line: first the program, and then its
 * arguments. A word that starts with CB_ is a variable. Whatever follows a line of "%" becomes the contents
 * of every file that the arguments name. */
#include "tests/fuzz/harness.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "common/base/text.h"

#include <string.h>

/* Between them they take every option but -q, whose program needs MPI-4. */
/* clang-format off */
#define PROGRAMS(EACH) \
    EACH(latency) EACH(bw) EACH(mbw_mr) EACH(latency_mt) EACH(put_bw) EACH(fop_latency) EACH(bcast) EACH(barrier) \
    EACH(iallreduce) EACH(alltoallw) EACH(reduce_scatter) EACH(neighbor_alltoall) EACH(pingpong) EACH(uniband) \
    EACH(imb) EACH(run) EACH(guidelines) EACH(check) EACH(sync) EACH(init) EACH(hello)
#define DECLARE(name) extern const struct cb_program cb_program_##name;
#define ADDRESS(name) &cb_program_##name,
PROGRAMS(DECLARE)
static const struct cb_program *const programs[] = {PROGRAMS(ADDRESS)};
/* clang-format on */

/* An unknown name chooses a program too, by a hash, so that no mutation is wasted. */
static const struct cb_program *program_called(const char *name)
{
    if (cb_text_after(name, "IMB-"))
        return &cb_program_imb;
    unsigned sum = 0;
    for (const char *c = name; *c; c++)
        sum += (unsigned char)*c;
    for (int i = 0; i < CB_LENGTH(programs); i++)
        if (strcmp(name, programs[i]->name) == 0)
            return programs[i];
    return programs[sum % CB_LENGTH(programs)];
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *end = data + size, *divider = memmem(data, size, "\n%\n", 3),
                  *file = divider ? divider + 3 : end;
    fill_file(file, (size_t)(end - file));
    char *text =
        strndup((const char *)data, (size_t)((divider ? divider : end - (size && end[-1] == '\n')) - data));

    /* Each word is allocated separately, so that AddressSanitizer sees a read past its end. */
    char **argv = cb_alloc((int64_t)size + 2, sizeof *argv),
         **variables = cb_alloc((int64_t)size + 2, sizeof *argv);
    int words = 0, variable_count = 0;
    for (char *rest = text, *word; (word = strsep(&rest, "\n"));)
        *(words > 0 && cb_text_after(word, "CB_") ? &variables[variable_count++] : &argv[words++]) =
            strdup(word);

    parse(program_called(words ? argv[0] : ""), argv, variables);

    while (words > 0)
        free(argv[--words]);
    while (variable_count > 0)
        free(variables[--variable_count]);
    free(argv);
    free(variables);
    free(text);
    return 0;
}
