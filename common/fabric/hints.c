#include "common/fabric/hints.h"

#include "common/base/host.h"
#include "common/base/numbers.h"
#include "common/base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Writes the hint, and is true. Each hint_at function returns whether it has written one. */
#define HINT(...) (snprintf(evidence->hint, sizeof evidence->hint, __VA_ARGS__) > 0)

/* Returns a variable's value, or NULL if it is empty or is a list of exclusions, which begins with "^". */
static const char *requested(const char *name)
{
    const char *value = cb_host_variable(name);
    return value && *value && *value != '^' ? value : NULL;
}

static bool has_port(const struct cb_evidence *evidence, const char *name)
{
    for (const struct cb_port *port = evidence->ports; port < cb_ports_end(evidence); port++)
        if (port->device.active && cb_device_is_named(&port->device, name))
            return true;
    return false;
}

/* Whether an entry of UCX_NET_DEVICES names an active port or an interface. A range such as "mlx5_[0-3]:1" is
 * assumed to do so. */
static bool is_usable(const char *name, const struct cb_evidence *evidence)
{
    if (has_port(evidence, name) || strchr(name, '['))
        return true;
    char interface[100];
    snprintf(interface, sizeof interface, "/sys/class/net/%.60s", name);
    return strcmp(name, "all") == 0 || access(interface, F_OK) == 0;
}

/* `name` is an entry of UCX_TLS, such as "rc", "dc_mlx5", "\rc_verbs" or "ud:aux". */
static bool is_rdma_transport(const char *name)
{
    char family[16];
    name += *name == '\\';
    snprintf(family, sizeof family, "%.*s", (int)strcspn(name, "_:"), name);
    return cb_text_lists("all rc dc ud ib srd ugni", family);
}

static bool hint_at_ucx(struct cb_evidence *evidence)
{
    /* UCX's settings do not matter if the library uses libfabric, unless the provider is mlx, which runs on
     * UCX. */
    if (evidence->stack.provider[0] && !cb_stack_provider_is(&evidence->stack, "mlx"))
        return false;
    char list[1024], *rest;
    snprintf(list, sizeof list, "%s", requested("UCX_NET_DEVICES") ? requested("UCX_NET_DEVICES") : "");
    for (char *name = strtok_r(list, ",", &rest); name; name = strtok_r(NULL, ",", &rest))
        if (has_port(evidence, name) && !strchr(name, ':'))
            return HINT("UCX_NET_DEVICES names %.60s without its port: add :1", name);
        else if (!is_usable(name, evidence))
            return HINT("UCX_NET_DEVICES names %.60s, which is absent or not active: see ucx_info -d", name);

    const char *devices = requested("UCX_NET_DEVICES");
    if (devices && evidence->port_count > 0 && !strchr(devices, ':') && !strstr(devices, "all"))
        return HINT("UCX_NET_DEVICES=%.60s names only IP interfaces, which give TCP", devices);

    const char *transports = requested("UCX_TLS");
    snprintf(list, sizeof list, "%s", transports ? transports : "");
    for (char *name = strtok_r(list, ",", &rest); name; name = strtok_r(NULL, ",", &rest))
        if (is_rdma_transport(name))
            return false;
    return transports && HINT("UCX_TLS=%.60s has no RDMA transport: add rc or ib, or unset it", transports);
}

static bool hint_at_provider(struct cb_evidence *evidence)
{
    const char *provider = requested("FI_PROVIDER");
    if (!provider || !evidence->stack.pml[0] || strcmp(evidence->stack.mtl, "ofi") == 0)
        return false;
    /* Under ob1, a BTL may be using the provider. */
    if (cb_path_is_rdma(cb_path_of(evidence).kind) && strcasestr(evidence->stack.opened, provider))
        return false;
    return HINT("FI_PROVIDER=%.30s had no effect, since Open MPI silently chose another layer (%s): set "
                "OMPI_MCA_pml=cm and OMPI_MCA_mtl=ofi to get the provider or its error",
                provider, evidence->stack.pml);
}

static bool hint_at_rdma(struct cb_evidence *evidence)
{
    /* RDMA locks its buffers in memory. The usual default limits, 64 KiB to 8 MiB, are far too low for
     * that. */
    rlim_t limit;
    if (cb_host_limit(RLIMIT_MEMLOCK, &limit) && limit < (rlim_t)CB_GIB)
        return HINT(
            "locked memory is limited to %llu KiB: set ulimit -l unlimited, also in the shell that submits "
            "the job, since Slurm copies its limits",
            (unsigned long long)limit / 1024);
    const char *pml = "cm";
    for (const struct cb_fabric *fabric = cb_fabrics; fabric->name; fabric++) {
        if (!cb_evidence_of_kind(evidence, cb_path_kind_of(fabric)).present)
            continue;
        if (fabric->advise)
            fabric->advise(evidence->hint, sizeof evidence->hint);
        if (evidence->hint[0])
            return true;
        pml = fabric->pml ? fabric->pml : pml;
    }
    if (strcmp(evidence->stack.pml, "ob1") == 0)
        return HINT("Open MPI chose pml ob1: set OMPI_MCA_pml=%s, which gives the fabric or its error, and "
                    "check that openmpi-mca-params.conf does not exclude it",
                    pml);
    return false;
}

void cb_find_hint(struct cb_evidence *evidence)
{
    /* If RDMA carried the data, the only thing left to explain is a requested provider that was not used. */
    if (cb_path_is_rdma(cb_path_of(evidence).kind))
        hint_at_provider(evidence);
    else if (!hint_at_ucx(evidence) && !hint_at_provider(evidence) && evidence->port_count > 0 &&
             !evidence->same_node)
        hint_at_rdma(evidence);
}

bool cb_is_fabric_variable(const char *assignment)
{
    const char *prefixes =
        "FI_ UCX_ UCC_ HCOLL_ I_MPI_ MPIR_CVAR_ MPICH_ MV2_ MVP_ OMPI_MCA_pml OMPI_MCA_btl "
        "OMPI_MCA_mtl OMPI_MCA_coll OMPI_MCA_osc OMPI_MCA_op OMPI_MCA_mpi_ OMPI_MCA_smsc";
    /* Job keys and the like are of no use later, and do not belong in a file that gets passed around. */
    static const char *const secrets[] = {"KEY", "TOKEN", "SECRET", "PASS", "UUID", "AUTH", "CRED"};
    char name[128];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(assignment, "="), assignment);
    for (int i = 0; i < CB_LENGTH(secrets); i++)
        if (strcasestr(name, secrets[i]))
            return false;
    bool known = cb_text_begins_with_any(name, prefixes);
    for (const struct cb_fabric *fabric = cb_fabrics; fabric->name; fabric++)
        known |= cb_text_begins_with_any(name, fabric->variables);
    return known && strchr(assignment, '=');
}
