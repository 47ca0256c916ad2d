/* Prints what the option table says of each program, as the records of records.awk. Makes no MPI call. */
#include "common/cli/option.h"

#include <stdio.h>

/* Ends with NULL. The build writes it. */
extern const struct cb_program *const cb_all_programs[];

static void field(const char *text)
{
    putchar('\t');
    for (; text && *text; text++)
        putchar(*text == '\n' ? ' ' : *text);
}

static void print_option(const struct cb_option *option)
{
    char letter[] = {'-', option->letter, '\0'}, variable[CB_MAX_OPTION_NAME];
    cb_option_variable(option, variable);
    printf("option\t%s\t%s%s", option->letter ? letter : "", option->owner == CB_IMBS ? "-" : "--",
           option->name);
    field(option->value);
    field(option->optional ? "optional" : NULL);
    field(option->value ? option->takes : NULL);
    field(option->help);
    field(option->no_variable ? NULL : variable);
    putchar('\n');
}

static void print_section(const struct cb_program *program, enum cb_owner owner, const char *title)
{
    const struct cb_option *option;
    for (int i = 0; (option = cb_option_at(program, i)); i++) {
        if (option->owner != owner || option->refusal || !cb_option_applies(option, program))
            continue;
        if (title)
            printf("section\t%s\n", title);
        title = NULL;
        print_option(option);
    }
}

/* The i-th name that the program takes as a word, or NULL after the last. */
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
    field(program->summary);
    printf("\nusage\tsrun|mpirun ... %s [OPTION...]%s\n", program->name,
           operand(program, 0) ? " [NAME...]" : "");
    puts("heading\tOPTIONS");
    print_operands(program);
    print_section(program, CB_IMBS, "As in IMB");
    print_section(program, CB_OSUS, program->tool ? "General" : "As in OSU");
    print_section(program, CB_OURS, "cb's own");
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
