#include "common/cli/selection.h"

#include "common/base/text.h"
#include "common/cli/scan.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

bool cb_selection_add_unknown(struct cb_selection *selection, const char *word, struct cb_error *error)
{
    char *words = selection->chosen->unknown_words;
    size_t used = strlen(words), capacity = sizeof selection->chosen->unknown_words;
    if (used + strlen(word) + 2 > capacity)
        return cb_fail(error, "too many unknown words, such as '%.100s'; see --help", word);
    cb_text_append(words, capacity, "%s", word);
    cb_text_one_line(words + used);
    cb_text_append(words, capacity, "\n");
    return true;
}

static int find_benchmark(const struct cb_program *program, const char *name)
{
    for (int i = 0; i < program->benchmark_count; i++)
        if (strcasecmp(name, program->benchmarks[i].title) == 0)
            return i;
    return -1;
}

bool cb_selection_add(struct cb_selection *selection, enum cb_selection_list list, const char *word,
                      bool may_be_value, struct cb_error *error)
{
    for (struct cb_fields fields = cb_fields(word, ','); cb_fields_next(&fields);) {
        int found = find_benchmark(selection->program, fields.field), *count = &selection->lists[list].count;
        /* The included and the named benchmarks must fit in `chosen` together. */
        if (found >= 0 && *count == CB_MAX_CHOSEN / 2)
            return cb_fail(error, "more than %d benchmarks are named", CB_MAX_CHOSEN / 2);
        if (found >= 0) {
            selection->lists[list].benchmarks[(*count)++] = found;
            continue;
        }
        /* Skip the empty field after the comma in "PingPong, PingPing". */
        if (!fields.field[0] && strchr(word, ',') && strlen(word) < sizeof fields.field)
            continue;
        const char *unknown = fields.field[0] ? fields.field : word;
        if (!may_be_value && !selection->first_bad_name[0])
            snprintf(selection->first_bad_name, sizeof selection->first_bad_name, "%s",
                     *unknown ? unknown : "''");
        if (!cb_selection_add_unknown(selection, unknown, error))
            return false;
    }
    return true;
}

static void choose_unless_excluded(const struct cb_selection *selection, int benchmark)
{
    for (int i = 0; i < selection->lists[CB_EXCLUDE_LIST].count; i++)
        if (selection->lists[CB_EXCLUDE_LIST].benchmarks[i] == benchmark)
            return;
    selection->chosen->list[selection->chosen->count++] = benchmark;
}

static bool refuse_bad_name(const struct cb_selection *selection, struct cb_error *error)
{
    const struct cb_program *program = selection->program;
    for (int i = 0; i < program->benchmark_count; i++)
        if (cb_text_resembles(selection->first_bad_name, program->benchmarks[i].title))
            return cb_fail(error, "unknown benchmark '%s': did you mean %s?", selection->first_bad_name,
                           program->benchmarks[i].title);
    return cb_fail(error, "'%s' is not a benchmark of %s; -list lists them", selection->first_bad_name,
                   program->name);
}

bool cb_selection_finish(const struct cb_selection *selection, struct cb_error *error)
{
    const struct cb_program *program = selection->program;
    bool named = selection->lists[CB_NAME_LIST].count > 0;
    if (selection->first_bad_name[0] && !named)
        return refuse_bad_name(selection, error);
    for (int list = CB_INCLUDE_LIST; list <= CB_NAME_LIST; list++)
        for (int i = 0; i < selection->lists[list].count; i++)
            choose_unless_excluded(selection, selection->lists[list].benchmarks[i]);
    for (int i = 0; i < program->benchmark_count && !named; i++)
        if (!program->benchmarks[i].on_request &&
            (program->benchmark_count == 1 ||
             cb_part_of(program, &program->benchmarks[i]) == selection->chosen->part))
            choose_unless_excluded(selection, i);
    return selection->chosen->count > 0 || cb_fail(error, "-exclude leaves no benchmark to run");
}

bool cb_operand_find(const char *const *operands, const char *word, int *index, struct cb_error *error)
{
    if (cb_scan_mpi_name(word, operands, index))
        return true;
    const char *bare = word + (strncasecmp(word, "mpi_", 4) == 0 ? 4 : 0);
    for (const char *const *name = operands; *name; name++)
        if (cb_text_resembles(bare, *name))
            return cb_fail(error, "unknown operation '%.100s': did you mean %s?", word, *name);
    return cb_fail(error, "unknown operation '%.100s'; --help lists them", word);
}
