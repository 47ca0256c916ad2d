#include "suite/check/statements.h"

#include "common/base/alloc.h"
#include "common/base/watchdog.h"
#include "suite/check/bad_nodes.h"
#include "suite/check/connect.h"
#include "suite/check/records.h"
#include "suite/check/wording.h"

#include <string.h>

/* The findings so far, as the terminal shows them. */
static char last_output[CB_FINDINGS_SHOWN * (CB_MAX_SENTENCE + 20)];

static bool is_of_switch(const struct cb_finding *finding)
{
    return finding->scope == CB_OF_UPLINK || finding->scope == CB_OF_SWITCH;
}

/* Sets marks[] for the finding's node, the ends of its link, or the nodes under its switch. */
static void mark_nodes(const struct cb_check_results *results, const struct cb_finding *finding, bool *marks)
{
    const struct cb_level *level = &results->switches.level[is_of_switch(finding) ? finding->level : 0];
    if (finding->scope == CB_OF_NODE)
        marks[finding->node] = true;
    else if (finding->scope == CB_OF_LINK)
        marks[finding->pair.a] = marks[finding->pair.b] = true;
    for (int i = 0; is_of_switch(finding) && i < cb_switch_size(level, finding->index); i++)
        marks[level->nodes[level->first[finding->index] + i]] = true;
}

/* A fault of the whole fabric is no reason to take any node out, but no node passes with it either. */
static void mark_doubted_nodes(struct cb_check_results *results, const struct cb_finding *finding)
{
    const bool *is_reference = results->references.has;
    mark_nodes(results, finding, results->doubted);
    if (finding->scope == CB_OF_FABRIC)
        memset(results->doubted, true, (size_t)results->nodes.count);
    results->references.are_doubted |=
        finding->scope == CB_OF_NODE
            ? is_reference[finding->node]
            : finding->scope == CB_OF_LINK && is_reference[finding->pair.a] && is_reference[finding->pair.b];
}

void cb_update_bad_nodes(struct cb_check *check)
{
    char *list = check->own->bad_nodes[0] ? cb_results_bad_nodes(&check->results) : NULL;
    if (list)
        cb_bad_nodes_write(check->own->bad_nodes, list, check->error);
    free(list);
}

void cb_list_bad_nodes_of(struct cb_check *check, const struct cb_finding *finding)
{
    if (cb_finding_status(finding) == CB_UNEXPECTED) {
        mark_nodes(&check->results, finding, check->results.bad);
        cb_update_bad_nodes(check);
    }
}

static void state(struct cb_check *check, struct cb_statement statement, const char *text)
{
    struct cb_check_results *results = &check->results;
    statement.rail = results->rail;
    statement.order = results->statement_count;
    statement.text = cb_copy_of_text(text);
    results->statements =
        cb_room_for_one_more(results->statements, results->statement_count, sizeof statement);
    results->statements[results->statement_count++] = statement;
    if (statement.absent_host) {
        results->references.are_doubted |=
            cb_hosts_find(&results->references.names, statement.absent_host) >= 0;
        cb_update_bad_nodes(check);
    } else {
        mark_doubted_nodes(results, &statement.finding);
        cb_list_bad_nodes_of(check, &statement.finding);
    }
    cb_records_finding(&check->report, results, &statement);
    cb_report_commit(&check->report, check->error);
    if (results->statement_count <= CB_FINDINGS_SHOWN)
        cb_text_append(last_output, sizeof last_output, "%s: %s\n", cb_wording_status(&statement.finding),
                       text);
    cb_watchdog_set_end_output(last_output);
}

static bool is_stated(const struct cb_check_results *results, enum cb_fault fault, int node)
{
    for (int i = 0; i < results->statement_count; i++) {
        const struct cb_finding *finding = &results->statements[i].finding;
        if (finding->fault == fault && finding->scope == CB_OF_NODE && finding->node == node)
            return true;
    }
    return false;
}

void cb_state_finding(void *context, const struct cb_finding *found)
{
    struct cb_check *check = context;
    struct cb_check_results *results = &check->results;
    struct cb_statement statement = {.finding = *found};
    struct cb_finding *finding = &statement.finding;
    if (finding->fault == CB_BUSY_CPU) {
        /* The busy node may be the suspect's partner. The suspect has not passed either. */
        mark_doubted_nodes(results, found);
        finding->scope = CB_OF_NODE;
        finding->node = finding->busy_node;
        if (is_stated(results, CB_BUSY_CPU, finding->node))
            return;
    }
    /* A node that is slow from host memory is slow from its GPUs too, which says nothing about them. */
    if (cb_results_gpu(results) >= 0 && cb_is_of_rail(finding) && finding->scope == CB_OF_NODE &&
        results->bad_on_host[finding->node])
        return;
    char name[CB_MAX_HOST], text[CB_MAX_SENTENCE];
    if (cb_is_of_rail(finding) && finding->scope == CB_OF_NODE &&
        *cb_wording_port(results, finding->node, name))
        statement.port = cb_copy_of_text(name);
    if (is_of_switch(finding))
        statement.switch_name =
            cb_copy_of_text(cb_wording_switch(results, finding->level, finding->index, name));
    cb_wording_finding(results, finding, text);
    state(check, statement, text);
}

void cb_state_in_words(struct cb_check *check, const struct cb_finding *finding, const char *text)
{
    state(check, (struct cb_statement){.finding = *finding}, text);
}

void cb_state_absent_nodes(struct cb_check *check)
{
    struct cb_check_results *results = &check->results;
    int count;
    const struct cb_absent_node *absent = cb_absent_nodes(&count);
    /* If rank 0 reaches nobody, one fault at its own end is likelier than one at each of the others. */
    bool own_fault = results->nodes.count == 1 && count > 1;
    for (int i = 0; i < (own_fault ? 1 : count); i++) {
        struct cb_statement statement = {{absent[i].hung_bytes ? CB_HANGS : CB_UNREACHABLE, CB_OF_NODE,
                                          .hung_bytes = absent[i].hung_bytes},
                                         .absent_host = own_fault ? NULL : absent[i].name};
        char text[CB_MAX_SENTENCE];
        cb_wording_absent(results, &statement.finding, statement.absent_host, text);
        results->bad[0] |= results->nodes.count == 1;
        state(check, statement, text);
    }
}

static void hold_nodes_to(struct cb_check *check, int expectation)
{
    const struct cb_check_results *results = &check->results;
    const struct cb_settings *settings = results->launch->settings;
    int nodes = results->nodes.count, missing = 0;
    for (int node = 0; node < nodes; node++)
        missing += cb_node_meets(&results->nodes.node[node], settings, expectation) != CB_OK;
    for (int node = 0; node < (missing == nodes ? 1 : nodes); node++) {
        enum cb_status status = cb_node_meets(&results->nodes.node[node], settings, expectation);
        struct cb_finding finding = {status == CB_UNEXPECTED ? CB_WRONG_PATH : CB_UNCONFIRMED_PATH,
                                     missing == nodes ? CB_OF_FABRIC : CB_OF_NODE, node,
                                     .pair = cb_pair_of(node, node == 0)};
        char text[CB_MAX_SENTENCE];
        if (status == CB_OK)
            continue;
        cb_wording_node_wide(results, &finding, &settings->expect.list[expectation], text);
        cb_state_in_words(check, &finding, text);
    }
}

void cb_state_node_wide_expectations(struct cb_check *check)
{
    const struct cb_expectations *expect = &check->job->settings->expect;
    for (int i = 0; i < expect->count; i++)
        if (cb_is_node_wide(&expect->list[i]))
            hold_nodes_to(check, i);
}

void cb_state_saturated_counters(struct cb_check *check)
{
    const struct cb_nodes *nodes = &check->results.nodes;
    for (int node = 0; node < nodes->count; node++)
        if (nodes->node[node].concerns[CB_SATURATED])
            cb_state_finding(check, &(struct cb_finding){CB_SATURATED_COUNTER, CB_OF_NODE, node,
                                                         .pair = cb_pair_of(node, node == 0)});
}

static int gravest_first(const void *one, const void *other)
{
    const struct cb_statement *a = one, *b = other;
    int status = (int)cb_finding_status(&a->finding) - (int)cb_finding_status(&b->finding);
    int fault = (int)a->finding.fault - (int)b->finding.fault;
    return status ? status : fault ? fault : a->order - b->order;
}

void cb_sort_statements(struct cb_check_results *results)
{
    cb_watchdog_set_end_output(NULL);
    if (results->statement_count > 0)
        qsort(results->statements, (size_t)results->statement_count, sizeof *results->statements,
              gravest_first);
}
