#include "common/report/gpu.h"

#include "common/fabric/expect.h"
#include "common/fabric/gpu_path.h"
#include "common/gpu/driver.h"

/* A library may stage the data of a collective or one-sided operation even if it sends messages directly, so
 * each table has a count of its own copies. If that shows no copy to the host, the table is taken to use the
 * path that the probe found for messages. */
static enum cb_gpu_path path_of_table(const struct cb_launch *launch, const struct cb_table *table)
{
    bool crosses_nodes = false, all_rdma = true;
    for (int i = 0; i < launch->survey.route_count; i++) {
        const struct cb_evidence *evidence = launch->survey.routes[i].example;
        crosses_nodes |= !evidence->same_node;
        all_rdma &= evidence->same_node || cb_gpu_path_of(evidence) == CB_GPU_RDMA;
    }
    return cb_gpu_path_from_copies(&table->gpu, !crosses_nodes, all_rdma);
}

static const char *staged_cause(const struct cb_launch *launch, const struct cb_table *table)
{
    for (int i = 0; i < launch->survey.route_count; i++)
        if (cb_gpu_path_of(launch->survey.routes[i].example) == CB_GPU_STAGED)
            return launch->survey.routes[i].example->gpu.cause;
    return table->benchmark->operation->data.reduces ? "the library computes reductions on the host"
                                                     : "the library's algorithm for this operation";
}

/* States the path of each table. If a table's copies were not counted, the probe's paths are stated too. Only
 * the first staged path gets a warning. */
static void describe_paths(struct cb_launch *launch)
{
    bool warned = false, all_observed = true;
    for (int i = 0; i < launch->table_count; i++) {
        const struct cb_table *table = &launch->tables[i];
        enum cb_gpu_path path = path_of_table(launch, table);
        all_observed &= path != CB_NO_GPU;
        if (path != CB_NO_GPU)
            cb_launch_add_fact(launch, "gpu_path", cb_gpu_path_name(path), "");
        if (path == CB_GPU_STAGED && !warned)
            cb_warn(&launch->warnings, "%s stages GPU data through host memory. Likely cause: %s",
                    table->benchmark->name, staged_cause(launch, table));
        warned |= path == CB_GPU_STAGED;
    }
    for (int i = 0; i < launch->survey.route_count && !all_observed; i++) {
        const struct cb_evidence *evidence = launch->survey.routes[i].example;
        enum cb_gpu_path path = cb_gpu_path_of(evidence);
        cb_launch_add_fact(launch, "gpu_path", cb_gpu_path_name(path ? path : CB_GPU_UNKNOWN), "");
        char text[300];
        cb_gpu_path_explain(evidence, text, sizeof text);
        if (path == CB_GPU_STAGED && !warned)
            cb_warn(&launch->warnings, "on (%s), %s", cb_host_of(launch->placement, evidence->rank), text);
        warned |= path == CB_GPU_STAGED;
    }
}

/* Adds a fact whose value may contain spaces, which are replaced. */
static void add_name(struct cb_launch *launch, const char *key, const char *name, char replacement)
{
    char word[64];
    snprintf(word, sizeof word, "%s", name);
    for (char *c = word; *c; c++)
        *c = (char)(*c == ' ' ? replacement : *c);
    if (word[0])
        cb_launch_add_fact(launch, key, word, "");
}

void cb_gpu_describe(struct cb_launch *launch)
{
    const struct cb_gpu_settings *gpu = &launch->settings->gpu;
    if (!gpu->in_use) {
        bool overridden = gpu->memory == CB_MEMORY_HOST &&
                          (gpu->accelerator || gpu->imb_type > 1 || launch->settings->chosen.gpu);
        if (overridden || gpu->words[0] != CB_ON_HOST || gpu->words[1] != CB_ON_HOST)
            cb_warn(
                &launch->warnings,
                "device buffers were asked for, but these results are for host memory. Use nodes with a "
                "GPU, give a collective -d cuda or -d rocm, and leave out --memory=host and CB_MEMORY=host");
        else if (gpu->accelerator)
            cb_warn(&launch->warnings, "these results are for host memory: -d alone puts no buffer on the "
                                       "GPU in this benchmark. Add D D to the command");
        return;
    }
    char memory[64];
    snprintf(memory, sizeof memory, "%s:%s", cb_memory_names[CB_MEMORY_HOST + gpu->vendor],
             cb_places_text(gpu));
    add_name(launch, "memory", memory, '-');
    add_name(launch, "gpu", cb_gpu()->name, '_');
    if (gpu->sharers[1])
        cb_warn(&launch->warnings,
                "ranks share a GPU: (%d,%d) on (%s), for example, so they compete for it. Run at most one "
                "rank for each GPU",
                gpu->sharers[0], gpu->sharers[1], cb_host_of(launch->placement, gpu->sharers[0]));
    describe_paths(launch);
}

bool cb_gpu_expect(const struct cb_launch *launch, struct cb_error *error)
{
    /* enum cb_gpu_path is ordered from best to worst. */
    const struct cb_table *worst = NULL;
    for (int i = 0; i < launch->table_count; i++)
        if (path_of_table(launch, &launch->tables[i]) > (worst ? path_of_table(launch, worst) : CB_GPU_RDMA))
            worst = &launch->tables[i];
    if (!worst || !cb_expects(launch->settings, CB_EXPECT_GPU_DIRECT))
        return true;
    if (path_of_table(launch, worst) == CB_GPU_STAGED)
        return cb_fail_as(error, CB_UNEXPECTED,
                          "expected gpu-direct, but %s stages GPU data through host memory. Likely cause: %s",
                          worst->benchmark->name, staged_cause(launch, worst));
    return cb_fail_as(error, CB_UNCONFIRMED,
                      "cannot confirm gpu-direct: cb cannot see how the library moves the data of %s%s%s",
                      worst->benchmark->name, worst->gpu.cause[0] ? ", because " : "", worst->gpu.cause);
}
