#include "suite/check/host_list.h"

#include "common/base/alloc.h"
#include "common/base/text.h"

#include <ctype.h>
#include <string.h>

enum { MOST_DIGITS = 9, MOST_NAMES = 1000000 };

struct name {
    const char *text;
    int stem, digits; /* lengths */
    long number;
};

static struct name split(const char *host)
{
    int length = (int)strcspn(host, "."), stem = length;
    /* An address has no domain. */
    if (host[strspn(host, "0123456789.")] == '\0')
        stem = length = (int)strlen(host);
    while (stem > 0 && length - stem < MOST_DIGITS && isdigit((unsigned char)host[stem - 1]))
        stem--;
    return (struct name){host, stem, length - stem, stem < length ? strtol(host + stem, NULL, 10) : -1};
}

static int compare_stems(const struct name *a, const struct name *b)
{
    int order = strncmp(a->text, b->text, (size_t)(a->stem < b->stem ? a->stem : b->stem));
    return order ? order : a->stem != b->stem ? a->stem - b->stem : (a->digits > 0) - (b->digits > 0);
}

static int compare(const void *one, const void *other)
{
    const struct name *a = one, *b = other;
    int order = compare_stems(a, b);
    return order                    ? order
           : a->digits != b->digits ? a->digits - b->digits
                                    : (a->number > b->number) - (a->number < b->number);
}

/* A range is padded to the digits of its first number. */
static bool continues(const struct name *first, const struct name *last, const struct name *next)
{
    return next->number == last->number + 1 &&
           next->digits == snprintf(NULL, 0, "%0*ld", first->digits, next->number);
}

static void print_numbers(FILE *out, const struct name *name, const struct name *end)
{
    for (const char *comma = ""; name < end; name++, comma = ",") {
        const struct name *first = name;
        while (name + 1 < end && continues(first, name, name + 1))
            name++;
        fprintf(out, "%s%.*s", comma, first->digits, first->text + first->stem);
        if (name > first)
            fprintf(out, "-%.*s", name->digits, name->text + name->stem);
    }
}

char *cb_host_list_of(char (*hosts)[CB_MAX_HOST], const int *nodes, int count)
{
    struct name *names = cb_alloc(count, sizeof *names);
    size_t capacity = 1;
    for (int i = 0; i < count; i++) {
        names[i] = split(hosts[nodes[i]]);
        capacity += strlen(hosts[nodes[i]]) + 3;
    }
    qsort(names, (size_t)count, sizeof *names, compare);
    char *list = cb_alloc((int64_t)capacity, 1);
    FILE *out = fmemopen(list, capacity, "w");
    for (const struct name *name = names, *end = names; out && name < names + count; name = end) {
        while (end < names + count && compare_stems(name, end) == 0)
            end++;
        bool several = end - name > 1 && name->digits > 0;
        fprintf(out, "%s%.*s%s", name > names ? "," : "", name->stem, name->text, several ? "[" : "");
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
    char name[CB_MAX_HOST];
    int count;
};

/* Visits the names of the item at `text`, after the first `length` bytes of the name. Returns its end, or
 * NULL. */
static const char *expand(struct expansion *expansion, const char *text, size_t length)
{
    size_t plain = strcspn(text, "[],");
    if (length + plain + MOST_DIGITS >= sizeof expansion->name || text[plain] == ']')
        return NULL;
    memcpy(expansion->name + length, text, plain);
    expansion->name[length += plain] = '\0';
    text += plain;
    if (*text != '[') {
        if (length == 0 || ++expansion->count > MOST_NAMES)
            return NULL;
        expansion->visit(expansion->name, expansion->context);
        return text;
    }
    const char *after = strchr(text, ']'), *end = NULL;
    for (char *rest; after && text < after; text = rest) {
        int digits = (int)strspn(++text, "0123456789");
        long first = strtol(text, &rest, 10), last = *rest == '-' ? strtol(rest + 1, &rest, 10) : first;
        if (digits == 0 || digits > MOST_DIGITS || last < first || last > 999999999 ||
            (*rest != ',' && *rest != ']'))
            return NULL;
        for (long number = first; number <= last; number++) {
            int added =
                snprintf(expansion->name + length, sizeof expansion->name - length, "%0*ld", digits, number);
            end = expand(expansion, after + 1, length + (size_t)added);
            if (!end)
                return NULL;
        }
    }
    return end;
}

bool cb_host_list_each(const char *list, void (*visit)(const char *name, void *context), void *context)
{
    struct expansion expansion = {visit, context, "", 0};
    while ((list = expand(&expansion, list, 0)) && *list)
        list++;
    return list;
}
