/* Prints the options of every program as tab-separated records, from which the build makes the man pages and
 * the shell completions. records.awk describes the format. Makes no MPI call. */
#include "common/cli/option.h"

#include <stdio.h>

/* Ends with NULL. The build generates this list. */
extern const struct cb_program *const cb_all_programs[];

static void print_field(const char *text)
{
    putchar('\t');
    for (; text && *text; text++)
        putchar(*text == '\n' ? ' ' : *text);
}

static void print_option(const struct cb_option *option)
{
    char letter[] = {'-', option->letter, '\0'}, variable[CB_MAX_OPTION_NAME];
    cb_option_variable(option, variable);
    printf("option\t%s\t%s%s", option->letter ? letter : "", option->owner == CB_IMB_OPTION ? "-" : "--",
           option->name);
    print_field(option->value);
    print_field(option->optional_prefixes ? "optional" : NULL);
    print_field(option->value ? option->takes : NULL);
    print_field(option->help);
    print_field(option->no_variable ? NULL : variable);
    putchar('\n');
}

static void print_section(const struct cb_program *program, enum cb_option_owner owner, const char *title)
{
    const struct cb_option *option;
    for (int i = 0; (option = cb_option_at(program, i)); i++) {
        if (!cb_option_is_listed(option, program, owner))
            continue;
        if (title)
            printf("section\t%s\n", title);
        title = NULL;
        print_option(option);
    }
}

/* The i-th operation or benchmark that the user can name on the command line, or NULL after the last. */
static const char *operand(const struct cb_program *program, int i)
{
    if (program->tool)
        return program->tool->operands ? program->tool->operands[i] : NULL;
    return program->benchmark_count > 1 && i < program->benchmark_count ? program->benchmarks[i].title : NULL;
}

static void print_operands(const struct cb_program *program)
{
    if (!operand(program, 0))
        return;
    fputs("operand\tNAME\t", stdout);
    for (int i = 0; operand(program, i); i++)
        printf("%s%s", i ? " " : "", operand(program, i));
    puts("\twhat to measure, in any case");
}

static void print_program(const struct cb_program *program)
{
    printf("program\t%s", program->name);
    print_field(program->summary);
    printf("\nusage\tsrun|mpirun ... %s [OPTION...]%s\n", program->name,
           operand(program, 0) ? " [NAME...]" : "");
    puts("heading\tOPTIONS");
    print_operands(program);
    print_section(program, CB_IMB_OPTION, "As in IMB");
    print_section(program, CB_OSU_OPTION, program->tool ? "General" : "As in OSU");
    print_section(program, CB_NATIVE_OPTION, "cb's own");
    puts("heading\tENVIRONMENT\n"
         "text\tThe variable named with an option sets it, unless the command line does. Flags take 1 or 0. "
         "Rank 0's command line and variables count for all ranks.\n"
         "heading\tEXIT STATUS\n"
         "item\t0\tEverything was measured.\n"
         "item\t1\tA bad command line or file, or another error.\n"
         "item\t2\tAn expectation or a limit failed.\n"
         "item\t3\tAn expectation could not be confirmed.\n"
         "item\t4\tTimed out.");
}

int main(void)
{
    for (int i = 0; cb_all_programs[i]; i++)
        print_program(cb_all_programs[i]);
    return fflush(stdout) != 0 || ferror(stdout);
}
