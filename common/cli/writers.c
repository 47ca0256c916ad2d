#include "common/cli/writers.h"

#include "common/base/numbers.h"
#include "common/cli/readers.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>

#define WRITER(name) void name(struct cb_json *json, const char *key, const struct cb_settings *settings)

WRITER(cb_write_iterations)
{
    const struct cb_policy_settings *policy = &settings->policy;
    cb_json_count(json, key,
                  policy->iterations.given ? policy->iterations.otherwise : policy->imb_iterations);
}

WRITER(cb_write_warmup)
{
    cb_json_count(json, key, settings->policy.imb_warmup ? settings->policy.warmup.otherwise : 0);
}

WRITER(cb_write_policy)
{
    cb_json_text_or_null(json, key, cb_policy_word(&settings->policy).text);
}

WRITER(cb_write_start)
{
    cb_json_text_or_null(json, key, cb_start_word(&settings->method).text);
}

WRITER(cb_write_arrival)
{
    cb_json_text_or_null(json, key, settings->arrival.name);
}

WRITER(cb_write_root)
{
    cb_json_text(json, key, cb_root_word(&settings->method).text);
}

/* The seed differs between launches by design, so a second key says whether the sizes were shuffled at all.
 * Only that can change the result. */
WRITER(cb_write_shuffle)
{
    cb_json_count(json, key, settings->method.shuffle ? settings->method.shuffle_seed : CB_UNSET);
    cb_json_bool(json, "shuffled", settings->method.shuffle);
}

WRITER(cb_write_validation)
{
    cb_json_bool(json, key, settings->method.validate);
}

WRITER(cb_write_buffers)
{
    cb_json_bool(json, key, settings->data.multiple_buffers);
}

WRITER(cb_write_cache)
{
    cb_json_count(json, key, settings->method.cache_bytes);
    cb_json_count(json, "cache_line_bytes", settings->method.cache_line_bytes);
}

/* Names the contents of a file by their length and a checksum. The path would not do, since it may hold
 * another list tomorrow. */
static void name_list(char *text, size_t capacity, const char *kind, const struct cb_pair_list *list)
{
    uint64_t sum = 0;
    for (int i = 0; i < list->count; i++)
        sum = cb_mix(cb_mix(sum + (uint64_t)list->pairs[i][0]) + (uint64_t)list->pairs[i][1]);
    snprintf(text, capacity, "%s:%d:%08" PRIx32, kind, list->count, (uint32_t)sum);
}

WRITER(cb_write_layout)
{
    const struct cb_layout_settings *layout = &settings->layout;
    char text[64] = "cont";
    if (layout->kind == CB_LAYOUT_STRIDED)
        snprintf(text, sizeof text, "vect:%" PRId64 ":%" PRId64, layout->stride, layout->block_length);
    else if (layout->kind == CB_LAYOUT_INDEXED)
        name_list(text, sizeof text, "indx", &layout->blocks);
    cb_json_text(json, key, layout->kind == CB_LAYOUT_PLAIN ? NULL : text);
}

WRITER(cb_write_topology)
{
    const struct cb_topology_settings *topology = &settings->topology;
    char text[64];
    if (topology->dimensions > 0)
        snprintf(text, sizeof text, "cart:%" PRId64 ":%" PRId64, topology->dimensions, topology->radius);
    else
        name_list(text, sizeof text, "graph", &topology->edges);
    cb_json_text(json, key, text);
}

WRITER(cb_write_workers)
{
    char text[48];
    snprintf(text, sizeof text, "%" PRId64 ":%" PRId64, settings->call.senders, settings->call.receivers);
    cb_json_text(json, key, text);
}

WRITER(cb_write_map)
{
    const struct cb_rank_settings *ranks = &settings->ranks;
    char text[48];
    snprintf(text, sizeof text, "%" PRId64 "x%" PRId64, ranks->map_rows, ranks->map_columns);
    cb_json_text(json, key, ranks->map_rows > 1 && ranks->map_columns > 1 ? text : NULL);
}

WRITER(cb_write_session)
{
    cb_json_bool(json, key, settings->mpi.session);
}

WRITER(cb_write_samples)
{
    cb_json_bool(json, key, settings->output.samples[0]);
}

WRITER(cb_write_expect)
{
    cb_json_open(json, key, '[');
    for (int i = 0; i < settings->expect.count; i++) {
        char word[CB_MAX_EXPECTATION];
        cb_expectation_word(&settings->expect.list[i], word);
        cb_json_text(json, NULL, word);
    }
    cb_json_close(json, ']');
}

WRITER(cb_write_timeout)
{
    cb_json_real(json, key, settings->timeout_s);
}

static void write_value(struct cb_json *json, const char *key, const struct cb_option *option,
                        const struct cb_settings *settings)
{
    const void *field = cb_option_field(option, settings);
    if (option->write) {
        option->write(json, key, settings);
    } else if (option->read == cb_read_switch) {
        cb_json_bool(json, key, *(const bool *)field);
    } else if (option->read == cb_read_count || option->read == cb_read_bytes) {
        cb_json_count(json, key, *(const int64_t *)field);
    } else if (option->read == cb_read_real) {
        /* A value below the minimum means that the option was not given, and is written as null. */
        cb_json_real(json, key, *(const double *)field < option->minimum ? NAN : *(const double *)field);
    } else if (option->read == cb_read_choice) {
        cb_json_text_or_null(json, key, option->choices[*(const int *)field]);
    } else {
        assert(option->read == cb_read_path);
        cb_json_text_or_null(json, key, field);
    }
}

/* Writes the option's key in the run record. Returns false if the program does not record the option. */
static bool stored_key(const struct cb_option *option, const struct cb_program *program,
                       char key[CB_MAX_OPTION_NAME])
{
    snprintf(key, CB_MAX_OPTION_NAME, "%s", option->key ? option->key : option->name);
    for (char *c = key; *c; c++)
        *c = (char)(*c == '-' ? '_' : *c);
    return option->effect != CB_UNSTORED && !option->refusal &&
           (cb_option_applies(option, program) || (option->always_stored && cb_has_one_method(program)));
}

void cb_settings_write(struct cb_json *json, const struct cb_program *program,
                       const struct cb_settings *settings)
{
    const struct cb_option *option;
    char key[CB_MAX_OPTION_NAME];
    cb_json_open(json, "settings", '{');
    if (cb_has_one_method(program))
        cb_json_text(json, "suite", cb_suite_name(cb_dialect_of(program)));
    for (int i = 0; (option = cb_option_at(program, i)); i++)
        if (stored_key(option, program, key))
            write_value(json, key, option, settings);
    cb_json_close(json, '}');

    cb_json_open(json, "effects", '{');
    cb_json_text(json, "suite", "none");
    for (int i = 0; (option = cb_option_at(program, i)); i++)
        if (option->effect != CB_CHANGES_RESULT && stored_key(option, program, key))
            cb_json_text(json, key, option->effect == CB_REFINES ? "precision" : "none");
    cb_json_close(json, '}');
}
