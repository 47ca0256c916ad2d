#include "suite/check/topology.h"

#include "common/base/alloc.h"
#include "common/base/text.h"
#include "common/cli/list_file.h"
#include "suite/check/host_list.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

void cb_topology_own_address(char address[CB_MAX_HOST])
{
    const char *whole = getenv("SLURM_TOPOLOGY_ADDR"), *pattern = getenv("SLURM_TOPOLOGY_ADDR_PATTERN");
    const char *end = whole ? strrchr(whole, '.') : NULL;
    /* A node's name may have dots of its own. The pattern is such as "switch.switch.node". */
    if (whole && pattern) {
        end = NULL;
        for (const char *dot = whole; (pattern = strchr(pattern, '.')) && (dot = strchr(dot, '.'));
             pattern++, dot++)
            end = dot;
    }
    snprintf(address, CB_MAX_HOST, "%.*s", end ? (int)(end - whole) : 0, end ? whole : "");
}

/* The part that is `level` from the end; the first, if there are fewer. */
static void switch_at(const char *address, int level, char name[CB_MAX_HOST])
{
    const char *end = address + strlen(address), *dot;
    while ((dot = memrchr(address, '.', (size_t)(end - address))) && level-- > 0)
        end = dot;
    const char *begin = dot ? dot + 1 : address;
    snprintf(name, CB_MAX_HOST, "%.*s", (int)(end - begin), begin);
}

void cb_topology_from_addresses(struct cb_switches *switches, const char *const *addresses, int nodes)
{
    for (int node = 0; node < nodes; node++)
        if (!addresses[node][0])
            return;
    for (int level = 0, below = nodes + 1; switches->levels < CB_MAX_LEVELS && level < 2 * CB_MAX_LEVELS;
         level++) {
        struct cb_hosts names = {0};
        int *of = cb_alloc(nodes, sizeof *of);
        for (int node = 0; node < nodes; node++) {
            char name[CB_MAX_HOST];
            switch_at(addresses[node], level, name);
            of[node] = cb_hosts_number(&names, name);
        }
        /* One leaf for all is worth knowing too: then there is nothing to infer. */
        if (names.count < below && (names.count > 1 || level == 0)) {
            below = names.count;
            cb_switches_add_level(switches, of, nodes, names);
        } else {
            free(of);
            cb_hosts_free(&names);
        }
    }
}

/* Nodes and switches, by name, each with the first switch that lists it. */
struct children {
    struct cb_hosts names;
    int *parents; /* the switch's number plus one */
};

struct tree {
    struct children nodes, switches;
    struct children *listed; /* by the current line, */
    int parent;              /* which is this switch's */
};

static int number_of(struct children *children, const char *name)
{
    int known = children->names.count, number = cb_hosts_number(&children->names, name);
    if (number == known) {
        children->parents = cb_room_for_one_more(children->parents, known, sizeof *children->parents);
        children->parents[number] = 0;
    }
    return number;
}

static void adopt(const char *name, void *context)
{
    struct tree *tree = context;
    int number = number_of(tree->listed, name);
    if (!tree->listed->parents[number])
        tree->listed->parents[number] = tree->parent + 1;
}

static bool read_line(const char *item, void *context, struct cb_error *error)
{
    static const char *const keys[] = {"SwitchName=", "Switches=", "Nodes="};
    struct tree *tree = context;
    char *line = cb_copy_of_text(item), *rest, *values[3] = {0};
    for (char *word = strtok_r(line, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest))
        for (int key = 0; key < 3; key++)
            if (strncasecmp(word, keys[key], strlen(keys[key])) == 0)
                values[key] = word + strlen(keys[key]);
    /* scontrol lists the nodes of upper switches too. */
    const char *list = values[1] ? values[1] : values[2];
    bool ok =
        (values[0] && *values[0] && strlen(values[0]) < CB_MAX_HOST && list) ||
        cb_fail(error,
                "expected SwitchName=NAME with Nodes=LIST or Switches=LIST, as in Slurm's topology.conf");
    if (ok) {
        tree->parent = number_of(&tree->switches, values[0]);
        tree->listed = values[1] ? &tree->switches : &tree->nodes;
        ok =
            cb_host_list_each(list, adopt, tree) ||
            cb_fail(error, "'%.100s' is no host list such as n[1-16,20], or names more than a million", list);
    }
    free(line);
    return ok;
}

static bool find_address(struct tree *tree, const char *host, char address[CB_MAX_HOST],
                         struct cb_error *error)
{
    char name[CB_MAX_HOST];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(host, "."), host);
    int whole = number_of(&tree->nodes, host), shortened = number_of(&tree->nodes, name);
    int parent = tree->nodes.parents[tree->nodes.parents[whole] ? whole : shortened];
    if (!parent)
        return cb_fail(error, "no switch has the node %.200s", host);
    for (; parent; parent = tree->switches.parents[parent - 1]) {
        const char *upper = tree->switches.names.names[parent - 1];
        if (strlen(upper) + strlen(address) + 2 > CB_MAX_HOST)
            return cb_fail(error, "the switches above %.200s go in a circle, or their names are too long",
                           host);
        memcpy(name, address, sizeof name);
        address[0] = '\0';
        for (const char *c = upper; *c; c++)
            cb_text_append(address, CB_MAX_HOST, "%c", *c == '.' ? '_' : *c);
        cb_text_append(address, CB_MAX_HOST, "%s%s", name[0] ? "." : "", name);
    }
    return true;
}

bool cb_topology_read(struct cb_switches *switches, const char *path, const struct cb_placement *placement,
                      struct cb_error *error)
{
    struct tree tree = {0};
    struct cb_error why = {0};
    char(*texts)[CB_MAX_HOST] = cb_alloc(placement->nodes, sizeof *texts);
    const char **addresses = cb_alloc(placement->nodes, sizeof *addresses);
    bool ok = cb_list_file_read(path, read_line, &tree, &why);
    for (int node = 0; ok && node < placement->nodes; node++) {
        ok = find_address(&tree, placement->hosts[node], texts[node], &why);
        addresses[node] = texts[node];
    }
    if (ok)
        cb_topology_from_addresses(switches, addresses, placement->nodes);
    free(texts);
    free(addresses);
    free(tree.nodes.parents);
    free(tree.switches.parents);
    cb_hosts_free(&tree.nodes.names);
    cb_hosts_free(&tree.switches.names);
    return ok || cb_fail(error, "--topology '%.300s': %s", path, why.text);
}
