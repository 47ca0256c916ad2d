#include "common/report/gpu.h"

#include "common/fabric/expect.h"
#include "common/fabric/gpu_path.h"
#include "common/gpu/driver.h"

/* A collective or one-sided operation may stage what messages do not. Where it copies nothing to the host,
 * the ports' word for messages stands for it too. */
static enum cb_gpu_path path_of_table(const struct cb_launch *launch, const struct cb_table *table)
{
    bool by_ports = false, all_by_ports = true;
    for (int i = 0; i < launch->survey.route_count; i++) {
        const struct cb_evidence *evidence = launch->survey.routes[i].example;
        by_ports |= !evidence->same_node;
        all_by_ports &= evidence->same_node || cb_gpu_path_of(evidence) == CB_GPU_RDMA;
    }
    /* Other components may copy in ways that are not seen. */
    bool plain = !table->benchmark->operation->collective ||
                 cb_text_lists("tuned basic han libnbc adapt", table->component.name);
    return cb_gpu_path_judge(&table->gpu, !by_ports, all_by_ports && plain);
}

static const char *staged_cause(const struct cb_launch *launch, const struct cb_table *table)
{
    for (int i = 0; i < launch->survey.route_count; i++)
        if (cb_gpu_path_of(launch->survey.routes[i].example) == CB_GPU_STAGED)
            return launch->survey.routes[i].example->gpu.cause;
    return table->benchmark->operation->data.reduces ? "the library computes reductions on the host"
                                                     : "the library's way with this operation";
}

static void describe_paths(struct cb_launch *launch)
{
    bool warned = false, all_watched = true;
    for (const struct cb_table *table = launch->tables; table < launch->tables + launch->table_count;
         table++) {
        enum cb_gpu_path path = path_of_table(launch, table);
        all_watched &= path != CB_NO_GPU;
        if (path != CB_NO_GPU)
            cb_launch_add_fact(launch, "gpu_path", cb_gpu_path_name(path), "");
        if (path == CB_GPU_STAGED && !warned)
            cb_notes_add(&launch->warnings, "%s stages GPU data through host memory. Likely cause: %s",
                         table->benchmark->name, staged_cause(launch, table));
        warned |= path == CB_GPU_STAGED;
    }
    for (int i = 0; i < launch->survey.route_count && !all_watched; i++) {
        const struct cb_evidence *evidence = launch->survey.routes[i].example;
        enum cb_gpu_path path = cb_gpu_path_of(evidence);
        cb_launch_add_fact(launch, "gpu_path", cb_gpu_path_name(path ? path : CB_GPU_UNKNOWN), "");
        char text[300];
        cb_gpu_path_explain(evidence, text, sizeof text);
        if (path == CB_GPU_STAGED && !warned)
            cb_notes_add(&launch->warnings, "on (%s), %s", cb_host_of(launch->placement, evidence->rank),
                         text);
        warned |= path == CB_GPU_STAGED;
    }
}

void cb_gpu_describe(struct cb_launch *launch)
{
    const struct cb_gpu_settings *gpu = &launch->settings->gpu;
    if (!gpu->in_use) {
        if (gpu->words[0] != CB_ON_HOST || gpu->words[1] != CB_ON_HOST)
            cb_notes_add(&launch->warnings,
                         "device buffers were asked for, but these figures are for host memory");
        else if (gpu->accelerator)
            cb_notes_add(&launch->warnings,
                         "these figures are for host memory: -d places no buffer here without the words D D");
        return;
    }
    char memory[64];
    snprintf(memory, sizeof memory, "%s:%s", cb_memory_names[CB_MEMORY_HOST + gpu->vendor],
             cb_places_text(gpu));
    for (char *c = memory; *c; c++)
        *c = (char)(*c == ' ' ? '-' : *c);
    cb_launch_add_fact(launch, "memory", memory, "");
    snprintf(memory, sizeof memory, "%s", cb_gpu()->name);
    for (char *c = memory; *c; c++)
        *c = (char)(*c == ' ' ? '_' : *c);
    if (memory[0])
        cb_launch_add_fact(launch, "gpu", memory, "");
    if (gpu->sharers[1])
        cb_notes_add(&launch->warnings, "ranks share a GPU: (%d,%d) on (%s), for one", gpu->sharers[0],
                     gpu->sharers[1], cb_host_of(launch->placement, gpu->sharers[0]));
    describe_paths(launch);
}

bool cb_gpu_expect(const struct cb_launch *launch, struct cb_error *error)
{
    const struct cb_table *worst = NULL;
    for (const struct cb_table *table = launch->tables; table < launch->tables + launch->table_count; table++)
        if (path_of_table(launch, table) > (worst ? path_of_table(launch, worst) : CB_GPU_RDMA))
            worst = table;
    if (!worst || !cb_expects(launch->settings, CB_EXPECT_GPU_DIRECT))
        return true;
    if (path_of_table(launch, worst) == CB_GPU_STAGED)
        return cb_fail_as(error, CB_UNEXPECTED,
                          "expected gpu-direct, but %s stages GPU data through host memory. Likely cause: %s",
                          worst->benchmark->name, staged_cause(launch, worst));
    return cb_fail_as(error, CB_UNCONFIRMED,
                      "cannot confirm gpu-direct: cb cannot see how the library moves the data of %s",
                      worst->benchmark->name);
}
