/* What IMB prints before its tables. IMB's programs differ in their trailing spaces, and parsers compare
 * those too. */
#include "common/report/view.h"

#include "common/base/numbers.h"
#include "common/measure/datatype.h"

#include <ctype.h>
#include <inttypes.h>
#include <sys/utsname.h>

static const struct part {
    const char *name;
    int dashes; /* in a horizontal line */

    /* The trailing space, or none, of three kinds of line */
    const char *after_command; /* the command line */
    const char *after_type;    /* the datatype for reductions */
    const char *after_hash;    /* a line with only a # */
} parts[] = {
    [CB_IMB_MPI1] = {"MPI-1", 64, " ", " ", " "}, [CB_IMB_NBC] = {"MPI-NBC", 64, "", "", ""},
    [CB_IMB_RMA] = {"MPI-RMA", 64, " ", "", " "}, [CB_IMB_EXT] = {"MPI-2", 64, "", "", ""},
    [CB_IMB_P2P] = {"IMB-P2P", 60, "", "", ""},   [CB_IMB_MPI4] = {"MPI-4", 64, "", "", " "},
};

void cb_imb_rule(FILE *out, int dashes)
{
    fputc('#', out);
    for (int i = 0; i < dashes; i++)
        fputc('-', out);
    fputc('\n', out);
}

void cb_imb_title(FILE *out, const struct cb_settings *settings)
{
    fprintf(out,
            settings->output.like ? "#    Intel(R) MPI Benchmarks 2021.11-cb%s, %s part\n"
                                  : "#    cb %s, in the layout of IMB 2021.11, %s part\n",
            PACKAGE_VERSION, parts[settings->chosen.part].name);
}

static void print_banner(FILE *out, const struct cb_launch *launch, const struct part *part)
{
    struct utsname system = {0};
    uname(&system);
    struct tm local;
    char date[64];
    strftime(date, sizeof date, "%a %b %e %H:%M:%S %Y", localtime_r(&launch->date, &local));
    int version, subversion;
    MPI_Get_version(&version, &subversion);

    cb_imb_rule(out, part->dashes);
    cb_imb_title(out, launch->settings);
    cb_imb_rule(out, part->dashes);
    fprintf(out, "# Date                  : %s\n", date);
    fprintf(out, "# Machine               : %s\n", system.machine);
    fprintf(out, "# System                : %s\n", system.sysname);
    fprintf(out, "# Release               : %s\n", system.release);
    fprintf(out, "# Version               : %s\n", system.version);
    fprintf(out, "# MPI Version           : %d.%d\n", version, subversion);
    fprintf(out, "# MPI Thread Environment:%s\n", part == &parts[CB_IMB_P2P] ? "" : " ");
    cb_launch_print(out, launch);
}

static void print_command(FILE *out, char **argv, const struct part *part)
{
    fputc('#', out);
    for (; *argv; argv++) {
        fputc(' ', out);
        for (const char *c = *argv; *c; c++)
            fputc(iscntrl((unsigned char)*c) ? '?' : *c, out);
    }
    fprintf(out, "%s\n", part->after_command);
}

static enum cb_type message_type(const struct cb_data_settings *data)
{
    return data->type_count ? data->types[0] : CB_BYTE;
}

/* Prints the range that was asked for, even if a reduction's datatype or the memory limit narrows it. */
static void print_size_range(FILE *out, const struct cb_launch *launch)
{
    const struct cb_size_settings *sizes = &launch->settings->sizes;
    int64_t minimum = sizes->with_zero || sizes->min_bytes == 0 ? 0 : cb_max(sizes->min_bytes, 1);
    int64_t maximum =
        sizes->max_bytes == CB_UNSET ? launch->tables[0].benchmark->family->max_bytes : sizes->max_bytes;
    for (int i = 0; i < sizes->count; i++) {
        minimum = i ? cb_min(minimum, sizes->list[i]) : sizes->list[i];
        maximum = i ? cb_max(maximum, sizes->list[i]) : sizes->list[i];
    }
    int64_t element = cb_type_bytes(message_type(&launch->settings->data));
    fprintf(out,
            "# Minimum message length in bytes:   %" PRId64 "\n# Maximum message length in bytes:   %" PRId64
            "\n",
            cb_round_up(minimum, element), cb_round_up(maximum, element));
}

static void print_benchmarks(FILE *out, const struct cb_launch *launch)
{
    const struct cb_chosen *chosen = &launch->settings->chosen;
    for (int i = 0; i < chosen->count; i++) {
        const struct cb_benchmark *benchmark = &launch->program->benchmarks[chosen->list[i]];
        fprintf(out, "# %s\n%s", benchmark->title, benchmark->remarks ? benchmark->remarks : "");
    }
    /* IMB repeats each unknown word in lower case. */
    for (const char *c = chosen->unknown_words; *c; c++)
        fprintf(out, "%s%c", c == chosen->unknown_words || c[-1] == '\n' ? "Invalid benchmark name " : "",
                tolower((unsigned char)*c));
}

static void print_p2p_header(FILE *out, const struct cb_launch *launch, const struct part *part)
{
    fputs("#\n# Calling sequence was:\n#\n", out);
    print_command(out, launch->argv, part);
    fputs("#\n# List of Benchmarks to run:\n#\n", out);
    print_benchmarks(out, launch);
    fputs("#\n", out);
    print_size_range(out, launch);
    fputs("#\n", out);
}

static void print_usual_header(FILE *out, const struct cb_launch *launch, const struct part *part)
{
    const struct cb_settings *settings = launch->settings;
    fputs("\n\n# Calling sequence was: \n\n", out);
    print_command(out, launch->argv, part);
    fputc('\n', out);
    if (settings->sizes.count > 0)
        fputs("# Message lengths were user defined\n", out);
    else
        print_size_range(out, launch);
    fprintf(out, "#\n# MPI_Datatype                   :   %s \n",
            cb_type_label(message_type(&settings->data)));
    fprintf(out, "# MPI_Datatype for reductions    :   %s%s\n", cb_type_label(settings->data.reduced_type),
            part->after_type);
    fprintf(out, "# MPI_Op                         :   %s  \n#%s\n#%s\n\n# List of Benchmarks to run:\n\n",
            cb_reduction_label(settings->data.reduction), part->after_hash, part->after_hash);
    print_benchmarks(out, launch);
}

void cb_imb_header(FILE *out, const struct cb_launch *launch)
{
    const struct part *part = &parts[launch->settings->chosen.part];
    print_banner(out, launch, part);
    (part == &parts[CB_IMB_P2P] ? print_p2p_header : print_usual_header)(out, launch, part);
}
