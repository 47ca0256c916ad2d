#include "common/cli/selection.h"

#include "common/base/text.h"
#include "common/cli/scan.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

bool cb_selection_note(struct cb_selection *selection, const char *word, struct cb_error *error)
{
    char *notes = selection->settings->chosen.unknown_words;
    size_t used = strlen(notes), capacity = sizeof selection->settings->chosen.unknown_words;
    if (used + strlen(word) + 2 > capacity)
        return cb_fail(error, "too many unknown words, such as '%.100s'; see --help", word);
    cb_text_append(notes, capacity, "%s", word);
    cb_text_one_line(notes + used);
    cb_text_append(notes, capacity, "\n");
    return true;
}

static int find(const struct cb_program *program, const char *name)
{
    for (int i = 0; i < program->benchmark_count; i++)
        if (strcasecmp(name, program->benchmarks[i].title) == 0)
            return i;
    return -1;
}

bool cb_selection_add(struct cb_selection *selection, enum cb_listing listing, const char *word,
                      bool may_be_value, struct cb_error *error)
{
    for (struct cb_fields fields = cb_fields(word, ','); cb_fields_next(&fields);) {
        int found = find(selection->program, fields.field), *count = &selection->lists[listing].count;
        if (found >= 0 && *count == CB_MAX_CHOSEN / 2)
            return cb_fail(error, "more than %d benchmarks are named", CB_MAX_CHOSEN / 2);
        if (found >= 0) {
            selection->lists[listing].benchmarks[(*count)++] = found;
            continue;
        }
        /* As in "PingPong, PingPing". */
        if (!fields.field[0] && strchr(word, ',') && strlen(word) < sizeof fields.field)
            continue;
        const char *unknown = fields.field[0] ? fields.field : word;
        if (!may_be_value && !selection->stray[0])
            snprintf(selection->stray, sizeof selection->stray, "%s", *unknown ? unknown : "''");
        if (!cb_selection_note(selection, unknown, error))
            return false;
    }
    return true;
}

static void choose(const struct cb_selection *selection, int benchmark)
{
    for (int i = 0; i < selection->lists[CB_EXCLUDED].count; i++)
        if (selection->lists[CB_EXCLUDED].benchmarks[i] == benchmark)
            return;
    selection->settings->chosen.list[selection->settings->chosen.count++] = benchmark;
}

static bool refuse_stray(const struct cb_selection *selection, struct cb_error *error)
{
    const struct cb_program *program = selection->program;
    for (int i = 0; i < program->benchmark_count; i++)
        if (cb_text_resembles(selection->stray, program->benchmarks[i].title))
            return cb_fail(error, "unknown benchmark '%s': did you mean %s?", selection->stray,
                           program->benchmarks[i].title);
    return cb_fail(error, "'%s' is not a benchmark of %s; -list lists them", selection->stray, program->name);
}

bool cb_selection_finish(const struct cb_selection *selection, struct cb_error *error)
{
    const struct cb_program *program = selection->program;
    bool named = selection->lists[CB_NAMED].count > 0;
    if (selection->stray[0] && !named)
        return refuse_stray(selection, error);
    for (int listing = CB_INCLUDED; listing <= CB_NAMED; listing++)
        for (int i = 0; i < selection->lists[listing].count; i++)
            choose(selection, selection->lists[listing].benchmarks[i]);
    for (int i = 0; i < program->benchmark_count && !named; i++)
        if (!program->benchmarks[i].on_request &&
            (program->benchmark_count == 1 ||
             cb_part_of(program, &program->benchmarks[i]) == selection->settings->chosen.part))
            choose(selection, i);
    return selection->settings->chosen.count > 0 || cb_fail(error, "-exclude leaves no benchmark to run");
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
