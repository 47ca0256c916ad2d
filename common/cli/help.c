/* Prints --help and -list. */
#include "common/cli/cli.h"

#include "common/base/text.h"
#include "common/cli/option.h"

#include <string.h>

enum { HELP_COLUMN = 32, LINE_WIDTH = 100 };

static void print_option(FILE *out, const struct cb_program *program, const struct cb_option *option)
{
    const char *value =
        option->imb_value && cb_dialect_of(program) == CB_IMB ? option->imb_value : option->value;
    char usage[100] = "  ";
    if (option->owner == CB_IMB_OPTION) {
        cb_text_append(usage, sizeof usage, "-%s %s", option->name, value ? value : "");
    } else {
        if (option->letter)
            cb_text_append(usage, sizeof usage, "-%c, ", option->letter);
        cb_text_append(usage, sizeof usage, "--%s", option->name);
        if (value)
            cb_text_append(usage, sizeof usage, option->optional_prefixes ? "[=%s]" : "=%s", value);
    }
    int width = fprintf(out, "%s", usage);
    if (width >= HELP_COLUMN) {
        fputc('\n', out);
        width = 0;
    }
    for (const char *line = option->help; *line; width = 0) {
        int length = (int)strcspn(line, "\n");
        fprintf(out, "%*s%.*s\n", HELP_COLUMN - width, "", length, line);
        line += length + (line[length] != '\0');
    }
}

/* Prints nothing, not even the title, if the program takes no option of this owner. */
static void print_section(FILE *out, const struct cb_program *program, enum cb_option_owner owner,
                          const char *title)
{
    const struct cb_option *option;
    for (int i = 0; (option = cb_option_at(program, i)); i++) {
        if (!cb_option_is_listed(option, program, owner))
            continue;
        if (title)
            fprintf(out, "\n%s\n", title);
        title = NULL;
        print_option(out, program, option);
    }
}

static void print_operands(FILE *out, const char *const *operands)
{
    fputs("\nOperations, in any case, with or without MPI_:", out);
    for (int width = LINE_WIDTH; *operands; operands++) {
        if (width + (int)strlen(*operands) >= LINE_WIDTH)
            width = fprintf(out, "\n ");
        width += fprintf(out, " %s", *operands);
    }
    fputc('\n', out);
}

void cb_cli_help(FILE *out, const struct cb_program *program)
{
    const char *const *operands = program->tool ? program->tool->operands : NULL;
    fprintf(out, "Usage: srun|mpirun ... %s [OPTION...]%s\n%s\n", program->name,
            operands ? " [OPERATION...]" : "", program->summary);
    if (operands)
        print_operands(out, operands);
    print_section(out, program, CB_IMB_OPTION, "Options as in IMB:");
    print_section(out, program, CB_OSU_OPTION, program->tool ? "General options:" : "Options as in OSU:");
    print_section(out, program, CB_NATIVE_OPTION, "cb's own options:");
    fputs(
        "\nSizes take K, M or G. Defaults are in parentheses. Each option is also an environment "
        "variable,\nsuch as CB_EXPECT=efa or CB_TIMEOUT=60; the command line overrides it.\n"
        "Exit status: 0 measured, 1 error, 2 expectation failed, 3 expectation not confirmed, 4 timed out.\n",
        out);
}

void cb_cli_list(FILE *out, const struct cb_program *program)
{
    fputs("List of benchmarks:\n", out);
    static const char *const parts[] = {"MPI1", "NBC", "RMA", "EXT", "P2P", "MPI4"};
    for (int i = 0, part = -1; i < program->benchmark_count; i++) {
        const struct cb_benchmark *benchmark = &program->benchmarks[i];
        if (cb_part_of(program, benchmark) != part)
            fprintf(out, "IMB-%s:\n", parts[part = cb_part_of(program, benchmark)]);
        fprintf(out, "    %s%s\n", benchmark->title, benchmark->on_request ? " (non-default)" : "");
    }
}
