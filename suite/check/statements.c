#include "suite/check/statements.h"

#include "common/base/alloc.h"
#include "suite/check/wording.h"

#include <string.h>

static bool is_of_switch(const struct cb_finding *finding)
{
    return finding->scope == CB_OF_UPLINK || finding->scope == CB_OF_SWITCH;
}

/* A fault of the whole fabric is no reason to take any node out. */
static void mark_bad_nodes(struct cb_check_results *results, const struct cb_finding *finding)
{
    const struct cb_level *level = &results->switches.level[finding->level];
    if (finding->scope == CB_OF_NODE)
        results->bad[finding->node] = true;
    else if (finding->scope == CB_OF_LINK)
        results->bad[finding->pair.a] = results->bad[finding->pair.b] = true;
    for (int i = 0; is_of_switch(finding) && i < cb_switch_size(level, finding->index); i++)
        results->bad[level->nodes[level->first[finding->index] + i]] = true;
}

static void state(struct cb_check_results *results, const struct cb_finding *finding, const char *text,
                  bool on_rail)
{
    struct cb_statement statement = {*finding, results->rail, results->statement_count, cb_copy_of_text(text),
                                     NULL,     NULL};
    char name[CB_MAX_HOST];
    if (on_rail && finding->scope == CB_OF_NODE && *cb_wording_port(results, finding->node, name))
        statement.port = cb_copy_of_text(name);
    if (is_of_switch(finding))
        statement.switch_name =
            cb_copy_of_text(cb_wording_switch(results, finding->level, finding->index, name));
    if (cb_finding_status(finding) == CB_UNEXPECTED)
        mark_bad_nodes(results, finding);
    results->statements =
        cb_room_for_one_more(results->statements, results->statement_count, sizeof statement);
    results->statements[results->statement_count++] = statement;
}

void cb_statements_add(struct cb_check_results *results, const struct cb_verdict *verdict)
{
    bool *said_busy = cb_alloc(results->nodes.count, sizeof *said_busy);
    for (int i = 0; i < verdict->finding_count; i++) {
        struct cb_finding finding = verdict->findings[i];
        if (finding.fault == CB_BUSY_CPU) {
            finding.scope = CB_OF_NODE;
            finding.node = finding.busy_node;
            if (said_busy[finding.node])
                continue;
            said_busy[finding.node] = true;
        }
        if (finding.under_load && finding.fault == CB_LOW_BANDWIDTH && results->bad[finding.node])
            continue;
        /* It says nothing of the GPU. */
        if (cb_results_gpu(results) >= 0 && !finding.under_load && finding.scope == CB_OF_NODE &&
            results->bad_on_host[finding.node])
            continue;
        char text[CB_MAX_SENTENCE];
        cb_wording_finding(results, &finding, text);
        state(results, &finding, text, !finding.under_load);
    }
    free(said_busy);
    if (cb_results_gpu(results) < 0)
        memcpy(results->bad_on_host, results->bad, (size_t)results->nodes.count * sizeof *results->bad);
    results->unsettled += verdict->unsettled;
    results->crowded += verdict->crowded;
    for (int measure = 0; measure < CB_MEASURES; measure++)
        if (!results->steps[measure].links)
            results->steps[measure] = verdict->steps[measure];
}

static void hold_nodes_to(struct cb_check_results *results, int expectation)
{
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
        state(results, &finding, text, false);
    }
}

static int gravest_first(const void *one, const void *other)
{
    const struct cb_statement *a = one, *b = other;
    int status = (int)cb_finding_status(&a->finding) - (int)cb_finding_status(&b->finding);
    int fault = (int)a->finding.fault - (int)b->finding.fault;
    return status ? status : fault ? fault : a->order - b->order;
}

void cb_statements_conclude(struct cb_check_results *results)
{
    const struct cb_settings *settings = results->launch->settings;
    for (int i = 0; i < settings->expect.count; i++)
        if (cb_is_node_wide(&settings->expect.list[i]))
            hold_nodes_to(results, i);
    if (results->statement_count > 0)
        qsort(results->statements, (size_t)results->statement_count, sizeof *results->statements,
              gravest_first);
}
