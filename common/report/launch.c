#include "common/report/launch.h"

#include "common/base/launcher.h"
#include "common/base/numbers.h"
#include "common/base/text.h"
#include "common/report/transport.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

void cb_notes_add(struct cb_notes *notes, const char *format, ...)
{
    if (notes->count == CB_MAX_NOTES)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(notes->text[notes->count], CB_MAX_NOTE, format, arguments);
    va_end(arguments);
    cb_text_one_line(notes->text[notes->count++]);
}

/* "Open MPI v4.1.4, package: ..." becomes "Open_MPI-4.1.4", and "MPICH Version: 4.0.2" "MPICH-4.0.2". */
static void shorten_library(const char *version, char *name, size_t capacity)
{
    name[0] = '\0';
    while (*version && *version != '\n') {
        version += strspn(version, " \t:,");
        char word[32];
        size_t length = strcspn(version, " \t:,\n");
        snprintf(word, sizeof word, "%.*s", (int)length, version);
        version += length;
        const char *number = word + (word[0] == 'v');
        if (isdigit((unsigned char)*number)) {
            cb_text_append(name, capacity, "-%s", number);
            break;
        }
        if (word[0] && !cb_text_lists("Version version VERSION Library", word))
            cb_text_append(name, capacity, "%s%s", name[0] ? "_" : "", word);
    }
    if (!name[0])
        snprintf(name, capacity, "unknown");
}

static void describe_library(struct cb_launch *launch)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING + 1] = "";
    int length;
    MPI_Get_library_version(version, &length);
    snprintf(launch->mpi_version, sizeof launch->mpi_version, "%.500s", cb_text_trim(version));
    shorten_library(launch->mpi_version, launch->mpi, sizeof launch->mpi);
}

/* Tables differ only in what does not apply to some: a lone pair has no common start, a reduction to all no
 * root. */
static void describe_method(struct cb_launch *launch)
{
    const struct cb_settings *settings = launch->settings;
    struct cb_method method = launch->tables[0].method;
    for (int i = 1; i < launch->table_count; i++) {
        if (method.start == CB_START_NONE)
            method.start = launch->tables[i].method.start;
        if (method.rooting == CB_NO_ROOT)
            method.rooting = launch->tables[i].method.rooting;
    }
    snprintf(launch->start, sizeof launch->start, "%s", cb_start_names[method.start]);
    if (method.start == CB_START_WINDOW)
        cb_text_append(launch->start, sizeof launch->start, ":%.10g", settings->start_window_us);
    snprintf(launch->root, sizeof launch->root, "%s", method.rooting == CB_NO_ROOT ? "none" : "rotate");
    if (method.rooting == CB_ONE_ROOT)
        snprintf(launch->root, sizeof launch->root, "fixed:%" PRId64, settings->root_rank);
    snprintf(launch->policy, sizeof launch->policy, "%s", cb_policy_names[method.policy]);
    if (settings->policy_value > 0)
        cb_text_append(launch->policy, sizeof launch->policy, ":%.10g", settings->policy_value);
    launch->touch = cb_touch_names[method.touch];
    launch->timer = cb_timer_names[cb_method_timer(settings)];
}

static void describe_doubts(struct cb_launch *launch)
{
    const struct cb_placement *placement = launch->placement;
    const struct cb_reach *pairs = &launch->pairs;
    struct cb_notes *warnings = &launch->warnings;
    if (placement->nodes > 1 && pairs->within > 0 && launch->settings->pairs != CB_PAIRS_INTRA_NODE)
        cb_notes_add(warnings,
                     "NOT THE NETWORK: the pair of ranks (%d,%d) shares a node (%s), so it most likely "
                     "measures shared memory. "
                     "Add --pairs=inter-node to cross nodes",
                     pairs->within_example[0], pairs->within_example[1],
                     cb_host_of(placement, pairs->within_example[0]));
    if (placement->nodes == 1 && cb_launcher_nodes() > 1)
        cb_notes_add(warnings,
                     "NOT THE NETWORK: the job has several nodes, but all ranks share a node (%s), so they "
                     "most likely measure "
                     "shared memory. Start one task per node to cross nodes",
                     placement->hosts[0]);
    if (placement->core_shared)
        cb_notes_add(warnings,
                     "ranks share a core: (%d,%d) on (%s), for one. Times may include waiting for it",
                     placement->core_sharers[0], placement->core_sharers[1],
                     cb_host_of(placement, placement->core_sharers[0]));
    if (launch->settings->device_buffers)
        cb_notes_add(warnings, "device buffers were asked for, but these figures are for host memory");
}

void cb_launch_describe(struct cb_launch *launch)
{
    launch->warnings.count = launch->fact_count = 0;
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    launch->date = now.tv_sec;
    uint64_t id = cb_mix((uint64_t)now.tv_sec * CB_SECOND + (uint64_t)now.tv_nsec) ^ (uint64_t)getpid();
    for (const char *c = launch->placement->hosts[0]; *c; c++)
        id = cb_mix(id + (unsigned char)*c);
    snprintf(launch->run_id, sizeof launch->run_id, "%016" PRIx64, id);

    if (launch->pairs.within || launch->pairs.across)
        launch->pair_kind = !launch->pairs.within  ? "inter-node"
                            : launch->pairs.across ? "mixed"
                                                   : "intra-node";
    describe_library(launch);
    if (cb_has_one_method(launch->program) && launch->table_count > 0)
        describe_method(launch);
    describe_doubts(launch);
    cb_transport_describe(launch);
}

/* Parsers take a number followed by a space for a row, even in a comment. */
static void print_fact(FILE *out, const char *key, const char *format, ...) CB_PRINTF(3, 4);
static void print_fact(FILE *out, const char *key, const char *format, ...)
{
    char value[CB_MAX_NOTE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    cb_text_one_line(value);
    for (char *c = value; *c; c++) {
        if (*c == ';')
            *c = ',';
        else if (*c == ' ' && c > value && isdigit((unsigned char)c[-1]))
            *c = '_';
    }
    fprintf(out, " %s=%s;", key, value);
}

static void print_method(FILE *out, const struct cb_launch *launch)
{
    const struct cb_settings *settings = launch->settings;
    fputs("\n# cb:", out);
    print_fact(out, "start", "%s", launch->start);
    print_fact(out, "root", "%s", launch->root);
    print_fact(out, "touch", "%s", launch->touch);
    print_fact(out, "policy", "%s", launch->policy);
    print_fact(out, "timer", "%s", launch->timer);
    if (settings->reduction)
        print_fact(out, "op", "%s", cb_reduction_names[settings->reduction]);
    if (settings->classic)
        print_fact(out, "classic", "on");
    if (settings->shuffle)
        print_fact(out, "shuffle", "%" PRId64, settings->shuffle_seed);
    if (launch->program->tool)
        return;
    fputs("\n# cb:", out);
    print_fact(out, "figures", "cb's own, not %s",
               cb_dialect_of(launch->program) == CB_IMB ? "Intel's" : "OSU's");
}

void cb_launch_print(FILE *out, const struct cb_launch *launch)
{
    fputs("# cb:", out);
    print_fact(out, "ranks", "%d", launch->placement->ranks);
    print_fact(out, "nodes", "%d", launch->placement->nodes);
    if (launch->pair_kind)
        print_fact(out, "pairs", "%s", launch->pair_kind);
    print_fact(out, "mpi", "%s", launch->mpi);
    for (int i = 0; i < launch->fact_count; i++)
        print_fact(out, launch->facts[i].key, "%s", launch->facts[i].value);
    if (cb_has_one_method(launch->program))
        print_method(out, launch);
    for (int i = 0; i < launch->warnings.count; i++) {
        fputs("\n# cb:", out);
        print_fact(out, "warning", "%s", launch->warnings.text[i]);
    }
    fputc('\n', out);
}
