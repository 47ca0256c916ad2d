#include "suite/check/host_list.h"

#include "common/base/alloc.h"
#include "common/base/host.h"
#include "common/base/text.h"

#include <ctype.h>
#include <string.h>

#define SEPARATORS ", \t"

/* A number of nine digits fits in any long. The limit on names keeps a slip such as n[1-999999999] from
 * filling the memory. */
enum { MAX_DIGITS = 9, MAX_NUMBER = 999999999, MAX_NAMES = 1000000 };

/* An IP address has no domain. */
static int length_without_domain(const char *host)
{
    bool is_address = host[strspn(host, "0123456789.")] == '\0';
    return (int)(is_address ? strlen(host) : strcspn(host, "."));
}

void cb_node_aliases(const struct cb_placement *placement, int node,
                     char aliases[CB_NODE_ALIASES][CB_MAX_HOST])
{
    const char *host = placement->host_names ? placement->host_names[node] : placement->hosts[node];
    snprintf(aliases[0], CB_MAX_HOST, "%s", placement->hosts[node]);
    snprintf(aliases[1], CB_MAX_HOST, "%s", host);
    snprintf(aliases[2], CB_MAX_HOST, "%.*s", length_without_domain(host), host);
}

/* "gpu007" has a prefix of length 3, three digits and the number 7. */
struct name {
    const char *text;
    int prefix_length, digits;
    long number; /* -1 if there are no digits */
};

/* Splits the first `length` characters of a host's name. */
static struct name split(const char *host, int length)
{
    int prefix = length;
    while (prefix > 0 && length - prefix < MAX_DIGITS && isdigit((unsigned char)host[prefix - 1]))
        prefix--;
    return (struct name){host, prefix, length - prefix,
                         prefix < length ? strtol(host + prefix, NULL, 10) : -1};
}

/* Returns 0 for names that can share a pair of brackets. */
static int compare_prefixes(const struct name *a, const struct name *b)
{
    int shorter = a->prefix_length < b->prefix_length ? a->prefix_length : b->prefix_length;
    int order = strncmp(a->text, b->text, (size_t)shorter);
    if (order == 0)
        order = a->prefix_length - b->prefix_length;
    return order ? order : (a->digits > 0) - (b->digits > 0);
}

static int compare_names(const void *one, const void *other)
{
    const struct name *a = one, *b = other;
    int order = compare_prefixes(a, b);
    if (order == 0)
        order = a->digits - b->digits;
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

/* Slurm pads a range to the digits of its first number, so n9 and n10 make a range, but n9 and n010 do not.
 */
static bool continues_range(const struct name *first, const struct name *last, const struct name *next)
{
    return next->number == last->number + 1 &&
           next->digits == snprintf(NULL, 0, "%0*ld", first->digits, next->number);
}

/* Prints the numbers of the names up to `end`, as in "4-6,19". */
static void print_numbers(FILE *out, const struct name *name, const struct name *end)
{
    for (const char *comma = ""; name < end; name++, comma = ",") {
        const struct name *first = name;
        while (name + 1 < end && continues_range(first, name, name + 1))
            name++;
        fprintf(out, "%s%.*s", comma, first->digits, first->text + first->prefix_length);
        if (name > first)
            fprintf(out, "-%.*s", name->digits, name->text + name->prefix_length);
    }
}

char *cb_host_list_of(char (*hosts)[CB_MAX_HOST], const int *nodes, int count)
{
    const char *job_nodes = cb_host_variable("SLURM_JOB_NODELIST");
    bool keep_dots = job_nodes && strchr(job_nodes, '.');
    struct name *names = cb_alloc(count, sizeof *names);
    size_t capacity = 1;
    for (int i = 0; i < count; i++) {
        const char *host = hosts[nodes[i]];
        names[i] = split(host, keep_dots ? (int)strlen(host) : length_without_domain(host));
        capacity += strlen(host) + strlen(",[]");
    }
    qsort(names, (size_t)count, sizeof *names, compare_names);
    char *list = cb_alloc((int64_t)capacity, 1);
    FILE *out = fmemopen(list, capacity, "w");
    for (const struct name *name = names, *end = names; out && name < names + count; name = end) {
        while (end < names + count && compare_prefixes(name, end) == 0)
            end++;
        bool several = end - name > 1 && name->digits > 0;
        fprintf(out, "%s%.*s%s", name > names ? "," : "", name->prefix_length, name->text,
                several ? "[" : "");
        print_numbers(out, name, several ? end : name + 1);
        fputs(several ? "]" : "", out);
    }
    if (out)
        fclose(out);
    free(names);
    cb_text_one_line(list);
    return list;
}

struct expansion {
    void (*visit)(const char *name, void *context);
    void *context;
    char name[CB_MAX_HOST]; /* as far as it is built */
    int count;
};

/* Visits the names of one item, such as "r[1-2]n[01-16]". The first `length` characters of the name are built
 * already, and `text` is the rest of the item. Returns the item's end, or NULL if it is malformed. */
static const char *expand(struct expansion *expansion, const char *text, size_t length)
{
    size_t plain = strcspn(text, "[]" SEPARATORS);
    if (length + plain + MAX_DIGITS >= sizeof expansion->name || text[plain] == ']')
        return NULL;
    memcpy(expansion->name + length, text, plain);
    expansion->name[length += plain] = '\0';
    text += plain;
    if (*text != '[') {
        if (++expansion->count > MAX_NAMES)
            return NULL;
        expansion->visit(expansion->name, expansion->context);
        return text;
    }
    const char *closing = strchr(text, ']'), *end = NULL;
    for (char *rest; closing && text < closing; text = rest) {
        int digits = (int)strspn(++text, "0123456789");
        long first = strtol(text, &rest, 10), last = *rest == '-' ? strtol(rest + 1, &rest, 10) : first;
        if (digits == 0 || digits > MAX_DIGITS || last < first || last > MAX_NUMBER ||
            (*rest != ',' && *rest != ']'))
            return NULL;
        for (long number = first; number <= last; number++) {
            int added =
                snprintf(expansion->name + length, sizeof expansion->name - length, "%0*ld", digits, number);
            end = expand(expansion, closing + 1, length + (size_t)added);
            if (!end)
                return NULL;
        }
    }
    return end;
}

bool cb_host_list_each(const char *list, void (*visit)(const char *name, void *context), void *context)
{
    struct expansion expansion = {visit, context, "", 0};
    while (list && *(list += strspn(list, SEPARATORS)))
        list = expand(&expansion, list, 0);
    return list;
}
