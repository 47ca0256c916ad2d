#include "suite/check/local.h"

#include "common/base/alloc.h"
#include "common/base/host.h"
#include "common/fabric/expect.h"
#include "common/report/report.h"
#include "suite/check/baseline.h"
#include "suite/check/host_list.h"
#include "suite/check/options.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

/* Further faults are only counted, unless the line stays this short. */
enum { MAX_REASON = 200 };

/* RDMA locks its buffers in memory, and the usual default limits of 64 KiB to 8 MiB are far too low. */
enum { MIN_MEMLOCK_KIB = 1 << 20 };

/* The aspects that are known without MPI and outside a job. */
#define LOCAL_ASPECTS (1U << CB_DEVICES | 1U << CB_FIRMWARE | 1U << CB_MTU | 1U << CB_PCIE | 1U << CB_MEMLOCK)

struct local {
    const struct cb_settings *settings;
    const struct cb_inventory *inventory;
    const struct cb_stored_node *good; /* the known good node, or NULL */
    const char *good_name;
    unsigned aspects; /* those that are compared with it */

    char reason[sizeof((struct cb_error *)NULL)->text];
    int faults, untold;
    const char *unrated; /* a port whose rate is expected, and unknown */
};

static void fault(struct local *local, const char *format, ...) CB_PRINTF(2, 3);

static void fault(struct local *local, const char *format, ...)
{
    char text[sizeof local->reason];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (local->faults > 0 && strlen(local->reason) + strlen(text) > MAX_REASON)
        local->untold++;
    else
        cb_text_append(local->reason, sizeof local->reason, "%s%s", local->faults ? "; " : "", text);
    local->faults++;
}

static bool names_kind(const struct cb_expectation *expectation)
{
    enum cb_expected kind = expectation->kind;
    return kind == CB_EXPECT_RDMA || kind == CB_EXPECT_INFINIBAND || kind == CB_EXPECT_ROCE ||
           (kind == CB_EXPECT_FABRIC &&
            strcmp(expectation->name, cb_fabric_named(expectation->name)->name) == 0);
}

/* Whether --expect is about this port: it is of all the kinds that are expected, and is one of the devices if
 * any are named. So with --expect=infiniband, a RoCE port for storage may be slow or down. */
static bool is_meant(const struct local *local, const struct cb_stock *port)
{
    const struct cb_expectations *expect = &local->settings->expect;
    bool named = !cb_expects(local->settings, CB_EXPECT_DEVICE);
    for (const struct cb_expectation *each = expect->list; each < expect->list + expect->count; each++) {
        if (names_kind(each) &&
            (port->device.kind < CB_PATH_RDMA || !cb_expect_could_meet(each, &port->device)))
            return false;
        named |= each->kind == CB_EXPECT_DEVICE && cb_device_is_named(&port->device, each->name);
    }
    return named;
}

static const struct cb_stock *end_of_ports(const struct local *local)
{
    return local->inventory->ports + local->inventory->port_count;
}

/* Requires `wanted` active ports among those that --expect is about, or among those of one device. */
static void require_ports(struct local *local, const char *device, long wanted)
{
    char down[MAX_REASON / 2] = "", expected[MAX_REASON / 2] = "";
    int active = 0;
    for (const struct cb_stock *port = local->inventory->ports; port < end_of_ports(local); port++) {
        if (!is_meant(local, port) || (device && !cb_device_is_named(&port->device, device)))
            continue;
        active += port->device.active;
        if (!port->device.active)
            cb_text_append(down, sizeof down, "%s is %s, ", port->device.name,
                           port->device.state[0] ? port->device.state : "not active");
    }
    const struct cb_expectations *expect = &local->settings->expect;
    for (const struct cb_expectation *each = expect->list; each < expect->list + expect->count; each++) {
        char word[CB_MAX_EXPECTATION];
        cb_expectation_word(each, word);
        if (names_kind(each))
            cb_text_append(expected, sizeof expected, " %s", word);
    }
    if (active < wanted && device)
        fault(local, "%s%s has no active%s port", down, device, expected);
    else if (active < wanted)
        fault(local, "%s%d of %ld expected%s port%s active", down, active, wanted, expected,
              wanted == 1 ? "" : "s");
}

static void require_rate(struct local *local, double gbit_per_s)
{
    for (const struct cb_stock *port = local->inventory->ports; port < end_of_ports(local); port++) {
        const struct cb_device *device = &port->device;
        if (!device->active || !is_meant(local, port))
            continue;
        if (device->gbit_per_s <= 0)
            local->unrated = device->name;
        else if (device->gbit_per_s < gbit_per_s)
            fault(local, "%s runs at %g Gb/s, not %g", device->name, device->gbit_per_s, gbit_per_s);
    }
}

static void hold_to_expectations(struct local *local)
{
    const struct cb_expectations *expect = &local->settings->expect;
    long ports = cb_expects(local->settings, CB_EXPECT_DEVICE) ? 0 : 1;
    for (const struct cb_expectation *each = expect->list; each < expect->list + expect->count; each++) {
        if (each->kind == CB_EXPECT_DEVICE)
            require_ports(local, each->name, 1);
        else if (each->kind == CB_EXPECT_RATE)
            require_rate(local, strtod(each->name, NULL));
        else if (each->kind == CB_EXPECT_RAILS)
            ports = strtol(each->name, NULL, 10);
    }
    require_ports(local, NULL, ports);
}

/* A text such as "8192 KiB" or "unlimited". An unknown limit is no fault. */
static double memlock_kib(const char *text)
{
    double kib = strtod(text, NULL);
    return strstr(text, "KiB") ? kib : INFINITY;
}

/* Without a known good node, a card must have the PCIe link that it was built for, and RDMA needs memory. */
static void hold_to_defaults(struct local *local)
{
    bool uses_rdma = false;
    for (const struct cb_stock *port = local->inventory->ports; port < end_of_ports(local); port++) {
        if (!port->device.active || !is_meant(local, port))
            continue;
        uses_rdma |= port->device.kind >= CB_PATH_RDMA;
        double card_gbit_per_s = 0;
        for (const struct cb_stock *other = local->inventory->ports; other < end_of_ports(local); other++)
            if (other->device.active && cb_ports_share_pcie(&port->card.rate, &other->card.rate))
                card_gbit_per_s += other->card.rate.link_gbit_per_s;
        const struct cb_pcie now = port->card.pcie, best = port->card.best_pcie;
        if (cb_card_is_trained_low(&port->card, card_gbit_per_s))
            fault(local, "%s has PCIe x%d at %g GT/s, not x%d at %g", port->device.name, now.lanes,
                  now.gt_per_s, best.lanes, best.gt_per_s);
    }
    const char *memlock = local->inventory->facts[CB_MEMLOCK];
    if (uses_rdma && memlock_kib(memlock) < MIN_MEMLOCK_KIB)
        fault(local, "memlock is %s, too little for RDMA", memlock);
}

/* Returns the aspects that were compared. */
static unsigned hold_to_good_node(struct local *local)
{
    unsigned compared = 0;
    for (int aspect = 0; aspect < CB_ASPECTS; aspect++) {
        const char *good = local->good->facts[aspect], *own = local->inventory->facts[aspect];
        if (!(local->aspects >> aspect & 1) || !good)
            continue;
        compared |= 1U << aspect;
        /* The good node's limit was that of a job, and a Prolog may have a higher one. Firmware, MTU and PCIe
         * link are those of active ports, so they are unknown if a fault has left none. */
        bool differs = aspect == CB_MEMLOCK ? memlock_kib(own) < memlock_kib(good)
                                            : strcmp(own, good) != 0 && (own[0] || local->faults == 0);
        if (differs)
            fault(local, "%s: %s, but %s had %s", cb_aspect_names[aspect], own[0] ? own : "unknown",
                  local->good_name, good);
    }
    return compared;
}

static bool can_apply(const struct cb_settings *settings, struct cb_error *error)
{
    const struct cb_check_settings *own = cb_check_own(settings);
    const struct cb_expectations *expect = &settings->expect;
    for (const struct cb_expectation *each = expect->list; each < expect->list + expect->count; each++) {
        char word[CB_MAX_EXPECTATION];
        cb_expectation_word(each, word);
        if (!names_kind(each) && each->kind != CB_EXPECT_DEVICE && each->kind != CB_EXPECT_RAILS &&
            each->kind != CB_EXPECT_RATE)
            return cb_fail(error, "--expect=%s cannot apply: it is about traffic, and --local sends none",
                           word);
    }
    for (int aspect = 0; aspect < CB_ASPECTS; aspect++)
        if ((own->require_same & ~LOCAL_ASPECTS) >> aspect & 1)
            return cb_fail(error,
                           "--require-same=%s cannot apply: --local runs without MPI and outside a job",
                           cb_aspect_names[aspect]);
    if (!own->baseline[0] && (own->reference[0] || own->require_same))
        return cb_fail(error, "with --local, --%s needs --baseline",
                       own->reference[0] ? "reference" : "require-same");
    return own->baseline[0] || expect->count > 0 ||
           cb_fail(error, "--local needs something to hold the node to: add --expect or --baseline");
}

/* The names under which the baseline may have the good node. */
struct good_names {
    int count;
    char name[1][CB_MAX_HOST], host[1][CB_MAX_HOST];
};

static void take_name(const char *name, void *context)
{
    struct good_names *names = context;
    names->count++;
    snprintf(names->name[0], CB_MAX_HOST, "%s", name);
    snprintf(names->host[0], CB_MAX_HOST, "%s", name);
}

/* The good node is the reference, or else this node when it last passed. */
static bool find_good_node(struct local *local, struct cb_baseline *baseline, struct good_names *names,
                           struct cb_error *error)
{
    const struct cb_check_settings *own = cb_check_own(local->settings);
    gethostname(names->host[0], CB_MAX_HOST - 1);
    /* A Prolog is no task of a job, but Slurm gives it this variable too. */
    const char *slurm_name = cb_host_variable("SLURMD_NODENAME");
    snprintf(names->name[0], CB_MAX_HOST, "%s", slurm_name ? slurm_name : names->host[0]);
    cb_host_list_each(own->reference, take_name, names);
    if (names->count > 1)
        return cb_fail(error, "with --local, --reference takes one node");
    const struct cb_placement placement = {.nodes = 1, .hosts = names->name, .host_names = names->host};
    if (!cb_baseline_read(baseline, own->baseline, &placement, false, error))
        return false;
    local->good_name = names->name[0];
    local->good = cb_baseline_node(baseline, &placement, 0);
    return local->good ||
           cb_fail(error, "%s passed no check in --baseline '%.300s'. Name a node that did with --reference",
                   local->good_name, own->baseline);
}

static void print_pass(const struct local *local, unsigned compared)
{
    printf("PASS: %s", local->inventory->facts[CB_DEVICES]);
    if (local->settings->expect.count > 0)
        fputs("; as expected", stdout);
    const char *separator = "; ";
    for (int aspect = 0; aspect < CB_ASPECTS; aspect++) {
        if (compared >> aspect & 1) {
            printf("%s%s", separator, cb_aspect_names[aspect]);
            separator = ", ";
        }
    }
    if (compared)
        printf(" as on %s at %s", local->good_name, local->good->date);
    putchar('\n');
}

static void judge(struct local *local, struct cb_error *error)
{
    if (local->settings->expect.count > 0)
        hold_to_expectations(local);
    unsigned compared = local->good ? hold_to_good_node(local) : 0;
    if (!local->good)
        hold_to_defaults(local);
    unsigned unknown = cb_check_own(local->settings)->require_same & ~compared;
    if (local->untold > 0)
        cb_text_append(local->reason, sizeof local->reason, "; and %d more", local->untold);
    if (local->faults > 0)
        cb_fail_as(error, CB_UNEXPECTED, "%s", local->reason);
    else if (local->unrated)
        cb_fail_as(error, CB_UNCONFIRMED, "cannot confirm the rate: %s reports none", local->unrated);
    else if (local->good && !compared)
        cb_fail_as(error, CB_UNCONFIRMED, "cannot confirm the set-up: the baseline of %s records none of it",
                   local->good_name);
    else if (unknown)
        cb_fail_as(error, CB_UNCONFIRMED, "cannot confirm the set-up: the baseline of %s records no %s",
                   local->good_name, cb_aspect_names[ffs((int)unknown) - 1]);
    else
        print_pass(local, compared);
    cb_report_flush(error);
}

void cb_check_local(const struct cb_settings *settings, struct cb_error *error)
{
    const struct cb_check_settings *own = cb_check_own(settings);
    struct local local = {settings, .aspects = own->require_same ? own->require_same : LOCAL_ASPECTS};
    struct cb_baseline baseline = {0};
    struct good_names names = {0};
    if (can_apply(settings, error) &&
        (!own->baseline[0] || find_good_node(&local, &baseline, &names, error))) {
        struct cb_inventory *inventory = cb_inventory_of_hardware();
        local.inventory = inventory;
        judge(&local, error);
        free(inventory);
    }
    cb_baseline_free(&baseline);
}
