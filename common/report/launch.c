#include "common/report/launch.h"

#include "common/base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

void cb_warn(struct cb_warnings *warnings, const char *format, ...)
{
    if (warnings->count == CB_MAX_WARNINGS)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warnings->text[warnings->count], CB_MAX_WARNING, format, arguments);
    va_end(arguments);
    cb_text_one_line(warnings->text[warnings->count++]);
}

void cb_launch_add_fact(struct cb_launch *launch, const char *key, const char *value, const char *basis)
{
    struct cb_fact *fact = launch->facts, *end = fact + launch->fact_count;
    while (fact < end && strcmp(fact->key, key) != 0)
        fact++;
    if (fact == end)
        launch->facts[launch->fact_count++] = (struct cb_fact){.key = key};
    char item[sizeof fact->value];
    snprintf(item, sizeof item, "%s%s", value, basis);
    /* In the header, a space or a semicolon would end the value. */
    for (char *c = item; *c; c++)
        *c = (char)(*c == ' ' ? ',' : *c == ';' ? '/' : *c);
    for (const char *old = fact->value; *old; old += strspn(old, "+")) {
        size_t length = strcspn(old, "+");
        if (length == strlen(item) && strncmp(old, item, length) == 0)
            return;
        old += length;
    }
    /* Leave room to say with "+..." that further values were dropped. */
    bool fits = strlen(fact->value) + strlen(item) + sizeof "++..." <= sizeof fact->value;
    if (fits || !fact->value[0])
        cb_text_append(fact->value, sizeof fact->value, "%s%s", fact->value[0] ? "+" : "", item);
    else if (!strstr(fact->value, "+..."))
        cb_text_append(fact->value, sizeof fact->value, "+...");
}

/* Prints " key=value;". Parsers of OSU's output take a number that is followed by a space for a row of the
 * table, even in a comment, so such a space becomes an underscore. */
static void print_fact(FILE *out, const char *key, const char *format, ...) CB_PRINTF(3, 4);
static void print_fact(FILE *out, const char *key, const char *format, ...)
{
    char value[CB_MAX_WARNING];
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
    print_fact(out, "start", "%s", cb_start_word(&launch->method).text);
    print_fact(out, "root", "%s", cb_root_word(&launch->method).text);
    print_fact(out, "touch", "%s", cb_touch_names[launch->method.touch]);
    print_fact(out, "policy", "%s", cb_policy_word(&launch->policy).text);
    print_fact(out, "timer", "%s", cb_timer_names[launch->method.timer]);
    if (settings->arrival.kind)
        print_fact(out, "arrival", "%s", settings->arrival.name);
    if (settings->data.reduction)
        print_fact(out, "op", "%s", cb_reduction_names[settings->data.reduction]);
    if (settings->method.classic)
        print_fact(out, "classic", "on");
    if (settings->method.shuffle)
        print_fact(out, "shuffle", "%" PRId64, settings->method.shuffle_seed);
    if (launch->program->tool)
        return;
    fputs("\n# cb:", out);
    print_fact(out, "figures", "cb's own, not %s",
               cb_dialect_of(launch->program) == CB_IMB ? "Intel's" : "OSU's");
}

void cb_launch_print(FILE *out, const struct cb_launch *launch)
{
    if (launch->settings->output.like)
        return;
    fputs("# cb:", out);
    print_fact(out, "ranks", "%d", launch->placement->ranks);
    print_fact(out, "nodes", "%d", launch->placement->nodes);
    if (launch->pair_kind)
        print_fact(out, "pairs", "%s", launch->pair_kind);
    print_fact(out, "mpi", "%s", launch->mpi);
    for (int i = 0; i < launch->fact_count; i++)
        print_fact(out, launch->facts[i].key, "%s", launch->facts[i].value);
    fputs("\n# cb:", out);
    for (int i = 0; i < CB_CONDITIONS; i++)
        if (launch->conditions.values[i][0])
            print_fact(out, cb_condition_names[i], "%s", launch->conditions.values[i]);
    if (cb_has_one_method(launch->program))
        print_method(out, launch);
    for (int i = 0; i < launch->warnings.count; i++) {
        fputs("\n# cb:", out);
        print_fact(out, "warning", "%s", launch->warnings.text[i]);
    }
    fputc('\n', out);
}
