#include "suite/check/topology.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "common/ranks/slurm_task.h"
#include "suite/check/host_list.h"
#include "suite/check/slurm_conf.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

/* Adds a level, given each node's switch there, unless the level has as many switches as the one below or
 * holds all nodes in one. One leaf for all nodes is added, because it says that there is nothing to infer. */
static void add_level(struct cb_switches *switches, char (*switch_of)[CB_MAX_HOST], int nodes)
{
    struct cb_hosts names = {0};
    int *numbers = cb_alloc(nodes, sizeof *numbers), levels = switches->levels;
    for (int node = 0; node < nodes; node++)
        numbers[node] = cb_hosts_number(&names, switch_of[node]);
    if (levels == 0 ||
        (levels < CB_MAX_LEVELS && names.count > 1 && names.count < switches->level[levels - 1].count)) {
        cb_switches_add_level(switches, numbers, nodes, names);
    } else {
        free(numbers);
        cb_hosts_free(&names);
    }
}

/* SLURM_TOPOLOGY_ADDR */

static int count_dots(const char *text)
{
    int count = 0;
    for (; *text; text++)
        count += *text == '.';
    return count;
}

/* Cuts the node's name, which may have dots of its own, from the end of Slurm's address. */
static void cut_node_name(char *address, int switch_count)
{
    char node[CB_MAX_HOST + 1] = ".";
    size_t length = strlen(address);
    if (cb_slurm_task_variable("SLURMD_NODENAME", node + 1, CB_MAX_HOST) && strlen(node) <= length &&
        strcmp(address + length - strlen(node), node) == 0) {
        address[length - strlen(node)] = '\0';
        return;
    }
    for (char *c = address; *c; c++)
        if (*c == '.' && --switch_count == 0)
            *c = '\0';
}

/* Slurm writes the dots within names like those between names, and only says how many switches there are. If
 * there are too many dots, those before a number are taken to be within names: "core.1.sw.7" with two
 * switches is core.1 and sw.7. If that does not fit either, the whole address becomes the name of the leaf.
 */
static void mark_dots_within_names(char *address, int switch_count)
{
    if (count_dots(address) < switch_count)
        return;
    for (char *dot = address; (dot = strchr(dot, '.')); dot++)
        if (isdigit((unsigned char)dot[1]) || dot[1] == '[')
            *dot = ' ';
    if (count_dots(address) != switch_count - 1)
        for (char *dot = address; (dot = strchr(dot, '.'));)
            *dot = ' ';
}

void cb_topology_own_address(char address[CB_MAX_HOST])
{
    char whole[2 * CB_MAX_HOST], pattern[CB_MAX_HOST];
    address[0] = '\0';
    if (!cb_slurm_task_variable("SLURM_TOPOLOGY_ADDR", whole, sizeof whole))
        return;
    /* The pattern is such as "switch.switch.node" or "block.node". That of a ring or torus has no switch. */
    bool has_pattern = cb_slurm_task_variable("SLURM_TOPOLOGY_ADDR_PATTERN", pattern, sizeof pattern);
    int switch_count = count_dots(has_pattern ? pattern : whole);
    if (switch_count == 0 || (has_pattern && !cb_text_begins_with_any(pattern, "switch. block.")))
        return;
    cut_node_name(whole, switch_count);
    if (!has_pattern)
        switch_count = count_dots(whole) + 1;
    /* A node that is on no leaf has an empty last name. */
    size_t length = strlen(whole);
    if (length == 0 || length >= CB_MAX_HOST || whole[length - 1] == '.')
        return;
    mark_dots_within_names(whole, switch_count);
    memcpy(address, whole, length + 1);
}

/* Copies the name at a level of an address, unless it is empty. Level 0 is the last name. */
static void copy_switch_name(const char *address, int level, char name[CB_MAX_HOST])
{
    for (int above = count_dots(address) - level; above > 0; above--)
        address = strchr(address, '.') + 1;
    int length = (int)strcspn(address, ".");
    if (length > 0)
        snprintf(name, CB_MAX_HOST, "%.*s", length, address);
    for (char *space = name; (space = strchr(space, ' '));)
        *space = '.';
}

void cb_topology_from_addresses(struct cb_switches *switches, const char *const *addresses, int nodes)
{
    /* Slurm gives all nodes as many levels. If one address could not be split, only the leaves are known. */
    int levels = CB_MAX_HOST;
    for (int node = 0; node < nodes; node++)
        levels = (int)cb_min(levels, addresses[node][0] ? count_dots(addresses[node]) + 1 : 0);
    char(*switch_of)[CB_MAX_HOST] = cb_alloc(nodes, sizeof *switch_of);
    for (int level = 0; level < levels; level++) {
        for (int node = 0; node < nodes; node++)
            copy_switch_name(addresses[node], level, switch_of[node]);
        add_level(switches, switch_of, nodes);
    }
    free(switch_of);
}

/* Topology files */

enum { NO_PARENT = -1 };

/* Real trees have at most five levels or so. A longer chain of switches is taken for a circle. */
enum { MAX_FILE_LEVELS = 64 };

/* The nodes or the switches of a file. A child of several switches belongs to the first that lists it. */
struct children {
    struct cb_hosts names;
    int *parents; /* by number of the name: the number of a switch, or NO_PARENT */
};

struct tree {
    struct children nodes, switches;
};

/* Adds the name if it is new. */
static int number_of(struct children *children, const char *name)
{
    int known = children->names.count, number = cb_hosts_number(&children->names, name);
    if (number == known) {
        children->parents = cb_room_for_one_more(children->parents, known, sizeof *children->parents);
        children->parents[number] = NO_PARENT;
    }
    return number;
}

struct listing {
    struct children *children;
    int parent;
};

static void add_child(const char *name, void *context)
{
    const struct listing *listing = context;
    int number = number_of(listing->children, name);
    if (listing->children->parents[number] == NO_PARENT)
        listing->children->parents[number] = listing->parent;
}

static bool has_key(const struct cb_slurm_setting *setting, const char *key)
{
    return strcasecmp(setting->key, key) == 0;
}

/* The values on one line; NULL for those that it lacks. */
struct switch_line {
    const char *name, *nodes, *switches;
    bool has_unknown_key;
    bool groups_blocks; /* Such a line tells the scheduler how to combine blocks, and names no switch. */
};

/* A switch may have no list, but not beside other words: those are a list with a misspelt or missing key.
 * Beside a list, an unknown key is ignored, since a later scontrol may print more. */
static bool is_switch(const struct switch_line *line)
{
    return line->name && *line->name && strlen(line->name) < CB_MAX_HOST &&
           (line->nodes || line->switches || !(line->has_unknown_key || strpbrk(line->name, " \t")));
}

static bool parse_line(char *text, struct switch_line *line, struct cb_error *error)
{
    if (cb_text_begins_with_any(text, "- %YAML"))
        return cb_fail(error,
                       "cb does not read topology.yaml. Save the same topology in a form that it reads "
                       "with: scontrol show topology >topology.txt");
    for (struct cb_slurm_setting setting; cb_slurm_conf_next_setting(&text, &setting);) {
        if (has_key(&setting, "SwitchName") || has_key(&setting, "BlockName")) {
            if (line->name)
                return cb_fail(error, "%s= must begin a line of its own", setting.key);
            line->name = setting.value;
        } else if (has_key(&setting, "Nodes")) {
            line->nodes = setting.value;
        } else if (has_key(&setting, "Switches")) {
            line->switches = setting.value;
        } else if (has_key(&setting, "BlockSizes") || has_key(&setting, "AggregatedBlock")) {
            line->groups_blocks = true;
        } else if (has_key(&setting, "RingName") || has_key(&setting, "TorusName")) {
            return cb_fail(error, "a ring or torus has no switches to check. Leave --topology out");
        } else if (!has_key(&setting, "LinkSpeed") && !has_key(&setting, "Level") &&
                   !has_key(&setting, "BlockIndex") && !has_key(&setting, "BlockSize")) {
            line->has_unknown_key = true;
        }
    }
    text = cb_text_trim(text);
    if (line->name && *text)
        return cb_fail(error, "expected KEY=VALUE, but found '%.100s'", text);
    return line->groups_blocks || is_switch(line) ||
           cb_fail(error, "expected SwitchName=NAME with Nodes=LIST or Switches=LIST, or BlockName=NAME with "
                          "Nodes=LIST, as in Slurm's topology.conf");
}

static bool is_given(const char *list)
{
    return list && *list && strcmp(list, "(null)") != 0;
}

static bool add_switch(struct tree *tree, const struct switch_line *line, struct cb_error *error)
{
    /* scontrol lists the nodes below an upper switch too. */
    bool is_leaf = !is_given(line->switches);
    const char *list = is_leaf ? line->nodes : line->switches;
    struct listing listing = {is_leaf ? &tree->nodes : &tree->switches,
                              number_of(&tree->switches, line->name)};
    return !is_given(list) || cb_host_list_each(list, add_child, &listing) ||
           cb_fail(error, "'%.100s' is not a host list such as n[1-16,20], or names more than a million",
                   list);
}

static bool read_line(const char *item, void *tree, struct cb_error *error)
{
    char *text = cb_copy_of_text(item);
    struct switch_line line = {0};
    bool ok = parse_line(text, &line, error) && (!is_switch(&line) || add_switch(tree, &line, error));
    free(text);
    return ok;
}

static int leaf_of(struct tree *tree, const struct cb_placement *placement, int node)
{
    char aliases[CB_NODE_ALIASES][CB_MAX_HOST];
    cb_node_aliases(placement, node, aliases);
    int leaf = NO_PARENT;
    for (int i = 0; i < CB_NODE_ALIASES && leaf == NO_PARENT; i++) {
        int number = number_of(&tree->nodes, aliases[i]);
        leaf = tree->nodes.parents[number];
    }
    return leaf;
}

/* Finds each node's leaf, and the level of each switch above the job's nodes. */
static bool locate_nodes(struct tree *tree, const struct cb_placement *placement, int *leaves, int *level_of,
                         struct cb_error *error)
{
    for (int node = 0; node < placement->nodes; node++) {
        int above = leaves[node] = leaf_of(tree, placement, node);
        if (above == NO_PARENT)
            return cb_fail(error, "no switch has the node %.200s", placement->hosts[node]);
        for (int level = 0; above != NO_PARENT; above = tree->switches.parents[above], level++) {
            if (level == MAX_FILE_LEVELS)
                return cb_fail(error, "the switches above %.200s go in a circle", placement->hosts[node]);
            level_of[above] = (int)cb_max(level_of[above], level);
        }
    }
    return true;
}

/* `reached` has each node's leaf at first, and climbs with the levels. */
static void add_levels(struct cb_switches *switches, const struct tree *tree, int *reached,
                       const int *level_of, int nodes)
{
    char(*switch_of)[CB_MAX_HOST] = cb_alloc(nodes, sizeof *switch_of);
    bool has_more = true;
    for (int level = 0; has_more; level++) {
        has_more = false;
        for (int node = 0; node < nodes; node++) {
            int parent = tree->switches.parents[reached[node]];
            if (parent != NO_PARENT && level_of[parent] == level)
                reached[node] = parent;
            has_more |= parent != NO_PARENT;
            memcpy(switch_of[node], tree->switches.names.names[reached[node]], CB_MAX_HOST);
        }
        add_level(switches, switch_of, nodes);
    }
    free(switch_of);
}

bool cb_topology_read(struct cb_switches *switches, const char *path, const struct cb_placement *placement,
                      struct cb_error *error)
{
    struct tree tree = {0};
    struct cb_error why = {0};
    bool ok = cb_slurm_conf_read(path, read_line, &tree, &why) &&
              (tree.switches.names.count > 0 || cb_fail(&why, "the file lists no switch"));
    int *leaves = cb_alloc(placement->nodes, sizeof *leaves);
    int *level_of = cb_alloc(tree.switches.names.count, sizeof *level_of);
    ok = ok && locate_nodes(&tree, placement, leaves, level_of, &why);
    if (ok)
        add_levels(switches, &tree, leaves, level_of, placement->nodes);
    free(leaves);
    free(level_of);
    free(tree.nodes.parents);
    free(tree.switches.parents);
    cb_hosts_free(&tree.nodes.names);
    cb_hosts_free(&tree.switches.names);
    return ok || cb_fail(error, "--topology '%.300s': %s", path, why.text);
}
