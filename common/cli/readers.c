/* The generic readers, and those of most options. The `takes` of an option's row says what its reader
 * accepts. */
#include "common/cli/readers.h"

#include "common/base/numbers.h"
#include "common/base/text.h"
#include "common/cli/list_file.h"
#include "common/cli/scan.h"
#include "common/fabric/fabrics.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static bool copy_path(char path[CB_MAX_PATH], const char *value)
{
    return *value && snprintf(path, CB_MAX_PATH, "%s", value) < CB_MAX_PATH;
}

/* Splits "WORD" or "WORD:REST", and finds WORD among `names`. Without a colon, *rest is NULL. */
static bool scan_word(const char *value, const char *const *names, int *index, const char **rest)
{
    struct cb_fields fields = cb_fields(value, ':');
    cb_fields_next(&fields);
    *rest = fields.rest;
    return cb_scan_choice(fields.field, names, index);
}

CB_READER(cb_read_switch)
{
    return cb_scan_switch(value ? value : "on", cb_option_field(option, settings));
}

CB_READER(cb_read_count)
{
    return cb_scan_count(value, (int64_t)option->minimum, (int64_t)option->maximum,
                         cb_option_field(option, settings));
}

CB_READER(cb_read_bytes)
{
    int64_t *bytes = cb_option_field(option, settings);
    return cb_scan_bytes(value, bytes) && *bytes >= (int64_t)option->minimum;
}

CB_READER(cb_read_real)
{
    return cb_scan_real(value, option->minimum, option->maximum, cb_option_field(option, settings));
}

CB_READER(cb_read_choice)
{
    return cb_scan_choice(value, option->choices, cb_option_field(option, settings));
}

CB_READER(cb_read_path)
{
    return copy_path(cb_option_field(option, settings), value);
}

CB_READER(cb_read_result_path)
{
    if (strcmp(value, "-") == 0)
        return cb_fail(error, "standard output holds the table; name a file, or /dev/stdout to mix the two");
    return cb_read_path(option, value, settings, error);
}

/* Refuses a number with thousands separators where a list is expected. --sizes=1,024 would otherwise measure
 * the sizes 1 and 24. */
static bool check_grouping(const char *value, struct cb_error *error)
{
    return !cb_scan_looks_grouped(value) ||
           cb_fail(error,
                   "commas separate values here: write thousands without them, or put a space after each "
                   "comma if it is a list");
}

/* MAX, MIN:, :MAX, MIN:MAX or MIN:MAX:FACTOR */
CB_READER(cb_read_size_range)
{
    struct cb_size_settings *sizes = &settings->sizes;
    struct cb_fields fields = cb_fields(value, ':');
    cb_fields_next(&fields);
    sizes->min_bytes = sizes->max_bytes = CB_UNSET;
    sizes->with_zero = false;
    if (!fields.rest)
        return cb_scan_bytes(fields.field, &sizes->max_bytes);
    if (value[0] != ':' && !cb_scan_bytes(fields.field, &sizes->min_bytes))
        return false;
    bool has_minimum = sizes->min_bytes != CB_UNSET;
    cb_fields_next(&fields);
    sizes->factor = 2;
    if (fields.rest && !cb_scan_count(fields.rest, 2, 1024, &sizes->factor))
        return false;
    /* A field that is too long also comes out empty, and must not pass for an omitted MAX. */
    if (fields.field[0] == '\0' && strlen(value) < sizeof fields.field)
        return has_minimum;
    return cb_scan_bytes(fields.field, &sizes->max_bytes) && sizes->min_bytes <= sizes->max_bytes;
}

static bool add_size(const char *text, void *context, struct cb_error *error)
{
    struct cb_size_settings *sizes = context;
    if (sizes->count == CB_MAX_SIZES)
        return cb_fail(error, "there are more than %d sizes", CB_MAX_SIZES);
    if (!cb_scan_bytes(text, &sizes->list[sizes->count++]))
        return cb_fail(error, "'%s' is not a size: write whole bytes, such as 512, 64K or 4M", text);
    return true;
}

CB_READER(cb_read_size_list)
{
    if (!check_grouping(value, error))
        return false;
    struct cb_size_settings *sizes = &settings->sizes;
    /* In IMB-P2P a repeated option adds to the list. Elsewhere it replaces the list. */
    if (settings->chosen.part != CB_IMB_P2P)
        sizes->count = 0;
    for (struct cb_fields fields = cb_fields(value, ','); cb_fields_next(&fields);)
        if (!add_size(fields.field, sizes, error))
            return false;
    return true;
}

CB_READER(cb_read_size_file)
{
    struct cb_size_settings *sizes = &settings->sizes;
    sizes->count = 0;
    return cb_list_file_read(value, add_size, sizes, error);
}

/* HI or LO:HI, which are exponents of 2 */
CB_READER(cb_read_size_powers)
{
    struct cb_size_settings *sizes = &settings->sizes;
    int64_t low = 0, high;
    struct cb_fields fields = cb_fields(value, ':');
    cb_fields_next(&fields);
    if (fields.rest && !cb_scan_count(fields.field, 0, 30, &low))
        return false;
    if (!cb_scan_count(fields.rest ? fields.rest : fields.field, low, 30, &high))
        return false;
    sizes->from_power = fields.rest;
    sizes->min_bytes = INT64_C(1) << low;
    sizes->max_bytes = INT64_C(1) << high;
    return true;
}

static void add_type(struct cb_data_settings *data, enum cb_type type)
{
    for (int i = 0; i < data->type_count; i++)
        if (data->types[i] == type)
            return;
    data->types[data->type_count++] = type;
}

CB_READER(cb_read_osu_type)
{
    for (struct cb_fields fields = cb_fields(value, ','); cb_fields_next(&fields);) {
        int type;
        if (strcasecmp(fields.field, "all") == 0) {
            /* As in OSU, "all" means char, int and float. */
            for (type = CB_CHAR; type <= CB_FLOAT; type++)
                add_type(&settings->data, type);
        } else if (cb_scan_mpi_name(fields.field, cb_type_names, &type)) {
            add_type(&settings->data, type);
        } else {
            return false;
        }
    }
    return true;
}

CB_READER(cb_read_imb_type)
{
    int type;
    if (!cb_scan_choice(value, cb_type_names, &type))
        return false;
    settings->data.type_count = 0;
    add_type(&settings->data, type);
    return true;
}

CB_READER(cb_read_reduced_type)
{
    return cb_scan_choice(value, cb_type_names, &settings->data.reduced_type) &&
           settings->data.reduced_type != CB_BYTE;
}

CB_READER(cb_read_reduction)
{
    return cb_scan_mpi_name(value, cb_reduction_names, &settings->data.reduction);
}

CB_READER(cb_read_root_shift)
{
    bool shifts;
    if (!cb_scan_switch(value, &shifts))
        return false;
    settings->method.root = shifts ? CB_ROOT_ROTATE : CB_ROOT_FIXED;
    return true;
}

CB_READER(cb_read_buffers)
{
    settings->data.multiple_buffers = strcasecmp(value, "multiple") == 0;
    return settings->data.multiple_buffers || strcasecmp(value, "single") == 0;
}

CB_READER(cb_read_start)
{
    int start;
    const char *rest;
    if (!scan_word(value, cb_start_names, &start, &rest))
        return false;
    settings->method.start = start;
    if (start == CB_START_PERIODIC)
        return rest && cb_scan_real(rest, 0.1, 1e7, &settings->method.start_period_us);
    return !rest;
}

CB_READER(cb_read_root)
{
    static const char *const names[] = {"", "rotate", "fixed", NULL};
    int root;
    const char *rest;
    if (!scan_word(value, names, &root, &rest))
        return false;
    settings->method.root = root;
    settings->method.root_rank = 0;
    if (root == CB_ROOT_FIXED)
        return rest && cb_scan_count(rest, 0, INT_MAX, &settings->method.root_rank);
    return !rest;
}

/* cb_policy_names lists cb's policies first, and IMB's from CB_POLICY_DYNAMIC on. */
CB_READER(cb_read_policy)
{
    int policy;
    const char *rest;
    if (!scan_word(value, cb_policy_names, &policy, &rest) || policy >= CB_POLICY_DYNAMIC)
        return false;
    settings->policy.kind = policy;
    if (policy == CB_POLICY_ADAPTIVE || policy == CB_POLICY_FIXED)
        return !rest;
    return rest &&
           cb_scan_real(rest, 1e-6, policy == CB_POLICY_PRECISION ? 100 : 1e7, &settings->policy.value);
}

CB_READER(cb_read_imb_policy)
{
    int policy;
    if (!cb_scan_choice(value, cb_policy_names + CB_POLICY_DYNAMIC, &policy))
        return false;
    settings->policy.kind = CB_POLICY_DYNAMIC + policy;
    return true;
}

CB_READER(cb_read_imb_iterations)
{
    if (!check_grouping(value, error))
        return false;
    int64_t *numbers[] = {&settings->policy.imb_iterations, &settings->policy.imb_volume_mib,
                          &settings->policy.imb_non_aggregate_iterations};
    struct cb_fields fields = cb_fields(value, ',');
    for (int i = 0; i < CB_LENGTH(numbers) && cb_fields_next(&fields); i++)
        if (!cb_scan_count(fields.field, 1, CB_MAX_ITERATIONS, numbers[i]))
            return false;
    return !fields.rest;
}

/* MIB[,LINE]. A size of -1 asks for IMB's default of 8 MiB. */
CB_READER(cb_read_off_cache)
{
    if (!check_grouping(value, error))
        return false;
    struct cb_fields fields = cb_fields(value, ',');
    cb_fields_next(&fields);
    double mib = 8;
    if (strcmp(fields.field, "-1") != 0 && !cb_scan_real(fields.field, 0.001, 65536, &mib))
        return false;
    settings->method.cache_bytes = (int64_t)(mib * CB_MIB);
    return !fields.rest || cb_scan_count(fields.rest, 1, 65536, &settings->method.cache_line_bytes);
}

CB_READER(cb_read_shuffle)
{
    settings->method.shuffle = true;
    settings->method.shuffle_seed = CB_UNSET;
    if (value && strspn(value, "0123456789") == strlen(value))
        return cb_scan_count(value, 0, UINT32_MAX, &settings->method.shuffle_seed);
    return !value || cb_scan_switch(value, &settings->method.shuffle);
}

CB_READER(cb_read_validation)
{
    const char *folder = value ? cb_text_after(value, "log:") : NULL;
    settings->method.validate = true;
    if (folder)
        return copy_path(settings->output.validation_log, folder);
    return !value || cb_scan_switch(value, &settings->method.validate);
}

/* 0 means no time-out. */
CB_READER(cb_read_timeout)
{
    return cb_scan_real(value, 0, 1e7, &settings->timeout_s) &&
           (settings->timeout_s == 0 || settings->timeout_s >= 0.1);
}

CB_READER(cb_read_map)
{
    struct cb_fields fields = cb_fields(value, 'x');
    cb_fields_next(&fields);
    return fields.rest && cb_scan_count(fields.field, 1, INT_MAX, &settings->ranks.map_rows) &&
           cb_scan_count(fields.rest, 1, INT_MAX, &settings->ranks.map_columns);
}

/* Each item is a fabric (efa), a word (tcp), or a word with an argument (rails:2). In enum cb_expected, the
 * kinds before CB_EXPECT_UCX take no argument and the kinds after it need one. ucx itself may have one. */
CB_READER(cb_read_expect)
{
    for (struct cb_fields fields = cb_fields(value, ','); cb_fields_next(&fields);) {
        int kind = CB_EXPECT_FABRIC;
        const char *name;
        const struct cb_fabric *fabric = cb_fabric_named(fields.field);
        if (fabric)
            name = strcasecmp(fields.field, fabric->name) == 0 ? fabric->name : fabric->stack_word;
        /* "device" alone asks for GPU buffers, and "device:NAME" for a network device. */
        else if (strncasecmp(fields.field, "device:", 7) == 0 && *(name = fields.field + 7))
            kind = CB_EXPECT_DEVICE;
        else if (!scan_word(fields.field, cb_expected_names, &kind, &name) ||
                 (name ? kind < CB_EXPECT_UCX || !*name : kind > CB_EXPECT_UCX))
            return false;
        if ((kind == CB_EXPECT_RAILS && !cb_scan_count(name, 1, INT_MAX, &(int64_t){0})) ||
            (kind == CB_EXPECT_RATE && !cb_scan_real(name, 1e-3, 1e6, &(double){0})))
            return false;
        if (settings->expect.count == CB_MAX_EXPECTATIONS)
            return cb_fail(error, "there are more than %d expectations", CB_MAX_EXPECTATIONS);
        struct cb_expectation *expectation = &settings->expect.list[settings->expect.count++];
        expectation->kind = kind;
        if (snprintf(expectation->name, sizeof expectation->name, "%s", name ? name : "") >=
            (int)sizeof expectation->name)
            return false;
    }
    return true;
}

CB_READER(cb_read_percentiles)
{
    settings->output.tail_count = 0;
    for (struct cb_fields fields = cb_fields(value ? value : "50,90,99", ','); cb_fields_next(&fields);) {
        int64_t percentile;
        if (settings->output.tail_count == CB_MAX_TAILS || !cb_scan_count(fields.field, 1, 99, &percentile))
            return false;
        settings->output.tails[settings->output.tail_count++] = (int)percentile;
    }
    return true;
}

CB_READER(cb_read_label)
{
    struct cb_output_settings *output = &settings->output;
    size_t key_length = strcspn(value, "=");
    if (key_length == 0 || value[key_length] != '=' || strlen(value) >= CB_MAX_LABEL)
        return false;
    for (int i = 0; i < output->label_count; i++)
        if (strncmp(output->labels[i], value, key_length + 1) == 0)
            return cb_fail(error, "that key has a value already");
    if (output->label_count == CB_MAX_LABELS)
        return cb_fail(error, "there are more than %d labels", CB_MAX_LABELS);
    snprintf(output->labels[output->label_count++], CB_MAX_LABEL, "%s", value);
    return true;
}
