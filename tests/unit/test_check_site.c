/* What cb_check reads of a site: Slurm's topology and names, and the baseline. */
#include "tests/unit/check.h"

#include "suite/check/baseline.h"
#include "suite/check/host_list.h"
#include "suite/check/topology.h"

#include <ftw.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NODES = 4, MAX_TEXT = 1200 };

static char names[NODES][CB_MAX_HOST] = {"n1", "n2", "n3", "n4"};
static char host_names[NODES][CB_MAX_HOST] = {"ip-1.site", "ip-2.site", "ip-3.site", "ip-4.site"};
static const struct cb_placement placement = {.nodes = NODES, .hosts = names, .host_names = host_names};

static void write_file(const char *path, const char *mode, const char *text)
{
    FILE *file = fopen(path, mode);
    if (!file || fputs(text, file) < 0 || fclose(file) != 0)
        abort();
}

static bool has(const char *text, const char *part)
{
    bool found = strstr(text, part);
    if (!found)
        printf("# expected '%s' in '%s'\n", part, text);
    return found;
}

static bool is(const char *text, const char *expected)
{
    return has(text, expected) && has(expected, text);
}

/* Lists each node's switch, level by level: "a a b b / x x x y". Frees the switches. */
static const char *described(struct cb_switches *switches)
{
    static char text[MAX_TEXT];
    text[0] = '\0';
    for (const struct cb_level *level = switches->level; level < switches->level + switches->levels; level++)
        for (int node = 0; node < NODES; node++)
            cb_text_append(text, sizeof text, "%s%s",
                           node      ? " "
                           : text[0] ? " / "
                                     : "",
                           level->names.names[level->of[node]]);
    cb_switches_free(switches);
    return text;
}

/* Returns the switches of a topology file with this text, or the message that refuses it. */
static const char *from_file(const char *text)
{
    static struct cb_error error;
    error = (struct cb_error){0};
    struct cb_switches switches = {0};
    write_file("etc/topology.conf", "w", text);
    return cb_topology_read(&switches, "etc/topology.conf", &placement, &error) ? described(&switches)
                                                                                : error.text;
}

static void topology_files_are_read_as_slurm_reads_them(void)
{
    static const char *const spellings[] = {
        "SwitchName=a Nodes=n[1-2]\nSwitchName=b Nodes=n[3-4]\nSwitchName=top Switches=a,b\n",
        "BlockName=a Nodes=n[1-2]\nBlockName=b Nodes=n[3-4]\nBlockSizes=2,4\n",
        "SwitchName=a\\\n  Nodes=n[1-\\\n2]\nSwitchName=b \\ # why\r\nNodes=n3,\\\r\nn4",
        "SwitchName=a Nodes=n[1-2] \\\n\nSwitchName=b Nodes=n[3-4] # no continuation \\\nSwitchName=c\\",
        "SwitchName=\"a\" Nodes=\"n1 n2\"\nSwitchName=b Nodes=\"n3, n4\" LinkSpeed=5\n",
        "switchname = a\tNODES =n[1-2]\n  SwitchName= b Nodes = \"n[3-4]\"\n",
        "SwitchName=x\nSwitchName=y Nodes=\"\"\nSwitchName=a Nodes=n1,n2\nSwitchName=b Nodes=n3,n4",
        "SwitchName=a Nodes=n1,n2,\nSwitchName=b Nodes=,n3,,n4\nSwitchName=top Switches=a,b,\n",
        "\xEF\xBB\xBFSwitchName=a Nodes=n[1-2]\rSwitchName=b Nodes=n[1-4]\r",
        /* Files that were written for an earlier release list host names. */
        "SwitchName=a Nodes=ip-[1-2]\nSwitchName=b Nodes=ip-[3-4].site\n",
    };
    for (int i = 0; i < CB_LENGTH(spellings); i++)
        CHECK(is(from_file(spellings[i]), "a a b b"));
    CHECK(
        is(from_file("SwitchName=sw.1 Nodes=n[1-2]\nSwitchName=sw\\#2 Nodes=n[3-4]"), "sw.1 sw.1 sw#2 sw#2"));
}

static void the_output_of_scontrol_is_read(void)
{
    CHECK(is(from_file("SwitchName=a Level=0 LinkSpeed=1 Nodes=n1, n2\n"
                       "SwitchName=x Level=0 LinkSpeed=1 Nodes=\n"
                       "SwitchName=y Level=1 LinkSpeed=1 Nodes= Switches=x\n"
                       "SwitchName=top Level=1 LinkSpeed=1 Nodes=n[1-4] Switches=a,b\n"
                       "SwitchName=b Level=0 LinkSpeed=1 Nodes=n[3-4] Switches=(null)\n"),
             "a a b b"));
    CHECK(is(from_file("AggregatedBlock=a,b BlockIndex=3 Nodes=n[1-4] BlockSize=4\n"
                       "BlockName=a BlockIndex=0 Nodes=n[1-2] BlockSize=2\n"
                       "BlockName=x BlockIndex=1 Nodes= BlockSize=2\n"
                       "BlockName=b BlockIndex=2 Nodes=n[3-4] BlockSize=2\n"),
             "a a b b"));
}

static void included_files_are_found_beside_the_topology_file(void)
{
    write_file("etc/racks/one.conf", "w", "SwitchName=a Nodes=n[1-2]\nINCLUDE two.conf\n");
    write_file("etc/two.conf", "w", "SwitchName=b Nodes=n[3-4]\n");
    write_file("etc/empty.conf", "w", "");
    CHECK(is(from_file("Include racks/one.conf # the racks\ninclude empty.conf\n"), "a a b b"));
    write_file("etc/two.conf", "w", "\nSwitchName=b Nodes=n[3-4\n");
    CHECK(has(from_file("Include racks/one.conf"), "line 2 of 'etc/two.conf': 'n[3-4' is not a host list"));
    CHECK(has(from_file("\nInclude absent"), "line 2: Include 'etc/absent': cannot open"));
    CHECK(has(from_file("Include topology.conf"), "the Include lines go in a circle"));
}

static void other_files_are_refused_with_the_reason(void)
{
    static const char *const cases[][2] = {
        {"# site\n---\n- topology: one\n", "line 2: cb does not read topology.yaml"},
        {"- topology: one\n  tree:\n", "scontrol show topology"},
        {"RingName=r Nodes=n[1-4]", "has no switches"},
        {"SwitchName=a \\\nNodes=n[1-4]\nSwitchName=top Switch=a", "line 3: expected SwitchName=NAME with"},
        {"SwitchName=a Nodes=n[1-4]\nSwitchName=top a", "line 2: expected SwitchName=NAME with"},
        {"SwitchName=a Nodes=\"n[1-4]", "found 'Nodes=\"n[1-4]'"},
        {"SwitchName=a Nodes=n[1-2] SwitchName=b Nodes=n[3-4]", "a line of its own"},
        {"SwitchName= Nodes=n[1-4]", "expected SwitchName=NAME"},
        {"SwitchName=a Nodes=n[1-3]", "no switch has the node n4"},
        {"SwitchName=a Nodes=n[1-4]\nSwitchName=b Switches=a,c\nSwitchName=c Switches=b", "go in a circle"},
        {"# nothing\n", "lists no switch"},
    };
    for (int i = 0; i < CB_LENGTH(cases); i++)
        CHECK(has(from_file(cases[i][0]), cases[i][1]));
}

/* Returns the switches that the nodes find under srun, given Slurm's address of each. */
static const char *from_environment(const char *pattern, const char *const given[NODES])
{
    char own[NODES][CB_MAX_HOST];
    const char *addresses[NODES];
    setenv("SLURM_STEP_ID", "0", 1);
    setenv("SLURM_TOPOLOGY_ADDR_PATTERN", pattern, 1);
    for (int node = 0; node < NODES; node++) {
        char whole[CB_MAX_HOST];
        snprintf(whole, sizeof whole, "%s%.20s", given[node], host_names[node]);
        setenv("SLURM_TOPOLOGY_ADDR", whole, 1);
        setenv("SLURMD_NODENAME", host_names[node], 1);
        cb_topology_own_address(own[node]);
        addresses[node] = own[node];
    }
    struct cb_switches switches = {0};
    cb_topology_from_addresses(&switches, addresses, NODES);
    return described(&switches);
}

#define FROM_ENVIRONMENT(pattern, ...) from_environment(pattern, (const char *const[]){__VA_ARGS__})

static void dots_in_slurms_addresses_are_kept(void)
{
    const char *two = "switch.switch.node";
    CHECK(is(FROM_ENVIRONMENT(two, "x.a.", "x.b.", "y.c.", "y.c."), "a b c c / x x y y"));
    CHECK(is(FROM_ENVIRONMENT(two, "up.1.sw.1.", "up.1.sw.2.", "up.2.c.", "up.2.c."),
             "sw.1 sw.2 c c / up.1 up.1 up.2 up.2"));
    CHECK(is(FROM_ENVIRONMENT("block.node", "a.x.", "a.x.", "b.x.", "b.x."), "a.x a.x b.x b.x"));
    /* Nothing tells whether the leaf is "a.x" or "x". Leaves that differ must still be kept apart. */
    CHECK(is(FROM_ENVIRONMENT(two, "up.a.x.", "up.b.x.", "up.c.", "up.c."), "up.a.x up.b.x c c"));
}

static void addresses_without_switches_add_none(void)
{
    CHECK(is(FROM_ENVIRONMENT("node", "", "", "", ""), ""));
    CHECK(is(FROM_ENVIRONMENT("ring:position.node", "r:0.", "r:1.", "r:2.", "r:3."), ""));
    CHECK(is(FROM_ENVIRONMENT("switch.switch.node", "x.a.", "x.a.", "x.b.", ".."), ""));
}

static void a_leaf_that_skips_a_level_stands_in_for_it(void)
{
    const char *expected = "a b c d / mid mid c d";
    CHECK(is(from_file("SwitchName=a Nodes=n1\nSwitchName=b Nodes=n2\nSwitchName=c Nodes=n3\n"
                       "SwitchName=d Nodes=n4\nSwitchName=mid Switches=a,b\nSwitchName=top Switches=mid,c,d"),
             expected));
    CHECK(is(FROM_ENVIRONMENT("switch.switch.switch.node", "top.mid.a.", "top.mid.b.", "top..c.", "top..d."),
             expected));
}

static bool lists_as(char (*hosts)[CB_MAX_HOST], const char *job_nodes, const char *expected)
{
    setenv("SLURM_JOB_NODELIST", job_nodes, 1);
    char *list = cb_host_list_of(hosts, (const int[]){3, 0, 1}, 3);
    bool same = is(list, expected);
    free(list);
    return same;
}

static void a_host_list_has_dots_only_if_slurms_names_do(void)
{
    CHECK(lists_as(names, "n[1-4]", "n[1-2,4]"));
    CHECK(lists_as(host_names, "", "ip-[1-2,4]"));
    CHECK(lists_as(host_names, "ip-1.site,ip-2.site,ip-4.site", "ip-1.site,ip-2.site,ip-4.site"));
}

/* Appends a check of two nodes to the file "nights". Without a result, the check did not finish. */
static void add_night(char (*hosts)[CB_MAX_HOST], int night, const char *mb_per_s, const char *result)
{
    char text[MAX_TEXT] = "";
    cb_text_append(
        text, sizeof text,
        "{\"type\":\"run\",\"run_id\":\"%d\",\"program\":\"cb_check\",\"date\":\"night %d\"}\n"
        "{\"type\":\"pair\",\"run_id\":\"%d\",\"host_a\":\"%s\",\"host_b\":\"%s\",\"latency_us\":2,"
        "\"a_to_b_mb_per_s\":%s,\"b_to_a_mb_per_s\":500}\n",
        night, night, night, hosts[0], hosts[1], mb_per_s);
    if (result)
        cb_text_append(text, sizeof text, "{\"type\":\"verdict\",\"run_id\":\"%d\",\"result\":\"%s\"}\n",
                       night, result);
    write_file("nights", night == 1 ? "w" : "a", text);
}

/* Describes the baseline in that file, or returns the message that refuses it. */
static const char *baseline_in_nights(void)
{
    static char text[MAX_TEXT];
    struct cb_baseline baseline = {0};
    struct cb_error error = {0};
    if (cb_baseline_read(&baseline, "nights", &placement, true, &error)) {
        struct cb_earlier earlier;
        int known = cb_baseline_for(&baseline, &placement, 0, &earlier);
        snprintf(text, sizeof text, "%s: %d nodes, n1 %g MB/s, usual %g MB/s and %g us", baseline.date, known,
                 earlier.nodes[0][CB_BY_BANDWIDTH], earlier.usual[CB_BY_BANDWIDTH],
                 1 / earlier.usual[CB_BY_LATENCY]);
        free(earlier.nodes);
    } else {
        snprintf(text, sizeof text, "%s", error.text);
    }
    cb_baseline_free(&baseline);
    return text;
}

static void only_a_check_that_passed_becomes_the_baseline(void)
{
    add_night(names, 1, "400", "pass");
    add_night(names, 2, "200", "fail");
    add_night(names, 3, "200", "unconfirmed");
    add_night(names, 4, "200", NULL);
    add_night(names, 5, "-1", "fail");
    CHECK(is(baseline_in_nights(), "night 1: 2 nodes, n1 400 MB/s, usual 400 MB/s and 2 us"));
    add_night(names, 6, "390", "pass");
    CHECK(is(baseline_in_nights(), "night 6: 2 nodes, n1 390 MB/s, usual 390 MB/s and 2 us"));
    add_night(names, 7, "-1", "pass");
    CHECK(has(baseline_in_nights(), "line 19 is a damaged test record"));
}

static void a_file_in_which_no_check_passed_is_refused(void)
{
    add_night(names, 1, "200", "fail");
    add_night(names, 2, "200", "fail");
    add_night(names, 3, "200", NULL);
    CHECK(has(baseline_in_nights(), "holds no check that passed (2 failed, 0 unconfirmed, 1 unfinished)"));
}

static void a_baseline_with_host_names_still_matches(void)
{
    add_night(host_names, 1, "400", "pass");
    CHECK(has(baseline_in_nights(), "2 nodes, n1 400 MB/s"));
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place)
{
    (void)about, (void)kind, (void)place;
    return remove(path);
}

int main(void)
{
    char folder[] = "/tmp/cb-site.XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) != 0 || mkdir("etc", 0700) != 0 || mkdir("etc/racks", 0700) != 0)
        return 2;
    RUN(topology_files_are_read_as_slurm_reads_them);
    RUN(the_output_of_scontrol_is_read);
    RUN(included_files_are_found_beside_the_topology_file);
    RUN(other_files_are_refused_with_the_reason);
    RUN(dots_in_slurms_addresses_are_kept);
    RUN(addresses_without_switches_add_none);
    RUN(a_leaf_that_skips_a_level_stands_in_for_it);
    RUN(a_host_list_has_dots_only_if_slurms_names_do);
    RUN(only_a_check_that_passed_becomes_the_baseline);
    RUN(a_file_in_which_no_check_passed_is_refused);
    RUN(a_baseline_with_host_names_still_matches);
    return nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS) != 0 || failures > 0;
}
