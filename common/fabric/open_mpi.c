#include "common/fabric/open_mpi.h"

#include "common/base/host.h"
#include "common/base/numbers.h"
#include "common/base/text.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Copies from an address that may be invalid, and returns false if it is. The bytes go through a pipe,
 * because the kernel refuses a bad address where a plain read would crash. A sanitizer would intercept
 * write() and abort, so this makes the system call directly. */
static bool peek(const void *address, void *into, size_t bytes)
{
    int ends[2];
    if (!address || pipe(ends) != 0)
        return false;
    bool ok = syscall(SYS_write, ends[1], address, bytes) == (ssize_t)bytes &&
              read(ends[0], into, bytes) == (ssize_t)bytes;
    close(ends[0]);
    close(ends[1]);
    return ok;
}

/* Returns the pointer that is stored at an address, or NULL if the address is invalid. */
static const void *pointer_at(const void *address)
{
    const void *pointer;
    return peek(address, &pointer, sizeof pointer) ? pointer : NULL;
}

bool cb_is_open_mpi(void)
{
    return cb_host_symbol("mca_pml_base_selected_component");
}

/* Gets the name of an MCA component, if the structure at `component` is one of this framework. */
static void component_name(const void *component, const char *framework, char name[32])
{
    /* Where mca_base_component_t holds the two names. */
    enum { FRAMEWORK_OFFSET = 40, FRAMEWORK_BYTES = 32, NAME_OFFSET = 84, NAME_BYTES = 64 };
    char head[NAME_OFFSET + NAME_BYTES];
    if (peek(component, head, sizeof head) &&
        strncmp(head + FRAMEWORK_OFFSET, framework, FRAMEWORK_BYTES) == 0)
        snprintf(name, 32, "%.31s", head + NAME_OFFSET);
}

bool cb_open_mpi_layers(char pml[32], char mtl[32])
{
    component_name(cb_host_symbol("mca_pml_base_selected_component"), "pml", pml);
    /* These only wrap the real PML, which is then not known. */
    if (cb_text_lists("monitoring v", pml))
        pml[0] = '\0';
    /* Open MPI keeps the name of an MTL even when another PML has won over cm. */
    if (strcmp(pml, "cm") == 0)
        component_name(pointer_at(cb_host_symbol("ompi_mtl_base_selected_component")), "mtl", mtl);
    return cb_is_open_mpi();
}

/* A communicator points to a table with an entry for each collective: first the blocking collectives in the
 * order below, and then the nonblocking ones. */
struct entry {
    const void *function, *module;
};
static const char *const collectives[] = {
    "allgather", "allgatherv", "allreduce", "alltoall", "alltoallv", "alltoallw",      "barrier",
    "bcast",     "exscan",     "gather",    "gatherv",  "reduce",    "reduce_scatter", "reduce_scatter_block",
    "scan",      "scatter",    "scatterv"};
enum { COLLECTIVES = CB_LENGTH(collectives) };

/* Gets the name of the component that a module belongs to. A module starts with a pointer to its class, which
 * starts with a pointer to a name such as "mca_coll_han_module_t". That gives "han". */
static bool module_name(const void *module, char name[32])
{
    char class_name[64] = "";
    const char *text = pointer_at(pointer_at(module));
    for (size_t i = 0;
         i < sizeof class_name - 1 && peek(text ? text + i : NULL, &class_name[i], 1) && class_name[i]; i++)
        continue;
    const char *begin = strstr(class_name, "_coll_"), *end = begin ? strstr(begin + 6, "_module") : NULL;
    if (end)
        snprintf(name, 32, "%.*s", (int)(end - begin - 6), begin + 6);
    return end;
}

/* Whether this memory is the table of collectives. Every entry must point into a loaded library, and every
 * function that has a name must be where the order above puts it. Four such names rule out a match by
 * chance. */
static bool is_table(const struct entry *table)
{
    int confirmed = 0;
    for (int i = 0; i < 2 * COLLECTIVES; i++) {
        Dl_info info;
        if (!dladdr(table[i].function, &info))
            return false;
        if (!info.dli_sname || info.dli_saddr != table[i].function)
            continue;
        if (!strstr(info.dli_sname, collectives[i % COLLECTIVES]))
            return false;
        confirmed++;
    }
    return confirmed >= 4;
}

/* Gets the name of the component that does the work of collective number `index`. Some modules only wrap
 * another, and keep the wrapped table right after their base object. The size of that object is found in its
 * class: a class has a pointer to its parent class in its second word, and the size of its objects at
 * CLASS_SIZE_OFFSET. */
static void unwrapped_name(const void *module, int index, char name[32])
{
    /* The two limits only keep a wrong guess about the layout from going far. */
    enum { CLASS_SIZE_OFFSET = 56, MAX_BASE_BYTES = 4096, MAX_WRAPPERS = 4 };
    for (int depth = 0; depth < MAX_WRAPPERS && module_name(module, name); depth++) {
        if (!cb_text_lists("cuda accelerator monitoring sync", name))
            return;
        const char *class = pointer_at(module), *base_class = pointer_at(class + sizeof(void *));
        size_t base_bytes;
        struct entry saved;
        if (!base_class || !peek(base_class + CLASS_SIZE_OFFSET, &base_bytes, sizeof base_bytes) ||
            base_bytes > MAX_BASE_BYTES ||
            !peek((const char *)module + base_bytes + (size_t)index * sizeof saved, &saved, sizeof saved) ||
            !dladdr(saved.function, &(Dl_info){0}))
            break;
        module = saved.module;
    }
    name[0] = '\0';
}

/* Where a communicator keeps its pointer to the table differs from build to build, so this tries each
 * word. */
static void serving_component(MPI_Comm comm, const char *collective, char name[32])
{
    const void *const *words = NULL;
    if (sizeof(MPI_Comm) == sizeof(void *))
        memcpy(&words, &comm, sizeof(MPI_Comm));
    int index = 0;
    while (index < 2 * COLLECTIVES && strcmp(collective + (index >= COLLECTIVES && collective[0] == 'i'),
                                             collectives[index % COLLECTIVES]) != 0)
        index++;
    /* Open MPI keeps a communicator within 64 words. */
    for (int i = 0; words && index < 2 * COLLECTIVES && i < 64; i++) {
        struct entry table[2 * COLLECTIVES];
        if (peek(pointer_at(words + i), table, sizeof table) && is_table(table)) {
            unwrapped_name(table[index].module, index, name);
            return;
        }
    }
}

/* Gets an MCA variable's value, wherever it was set, and by its name if it is an enumeration. Returns whether
 * the variable is set to something other than off. */
static bool read_setting(const char *name, char *value, size_t capacity)
{
    enum { DUMP_SIMPLE = 2 };
    int (*find)(const char *, int *), (*dump)(int, char ***, int), index;
    void *found[] = {cb_host_symbol("mca_base_var_find_by_name"), cb_host_symbol("mca_base_var_dump")};
    memcpy(&find, &found[0], sizeof find);
    memcpy(&dump, &found[1], sizeof dump);
    char **lines = NULL;
    value[0] = '\0';
    if (!find || !dump || find(name, &index) != 0 || dump(index, &lines, DUMP_SIMPLE) != 0 || !lines)
        return false;
    /* The first line is "name=value (source)". */
    const char *equals = lines[0] ? strchr(lines[0], '=') : NULL;
    if (equals)
        snprintf(value, capacity, "%.*s", (int)strcspn(equals + 1, " "), equals + 1);
    for (char **line = lines; *line; line++)
        free(*line);
    free(lines);
    return value[0] && !cb_text_lists("0 false ignore", value);
}

/* The value of an MCA variable that holds a string, or NULL. */
static const char *text_setting(const char *name)
{
    int (*find)(const char *, int *), (*get)(int, const void *, void *, void *), index;
    void *found[] = {cb_host_symbol("mca_base_var_find_by_name"), cb_host_symbol("mca_base_var_get_value")};
    memcpy(&find, &found[0], sizeof find);
    memcpy(&get, &found[1], sizeof get);
    const void *storage = NULL;
    const char *text = find && get && find(name, &index) == 0 && get(index, &storage, NULL, NULL) == 0
                           ? pointer_at(storage)
                           : NULL;
    return text && *text ? text : NULL;
}

bool cb_open_mpi_chooses_interfaces(char *excluded, size_t capacity)
{
    char unused[16];
    const char *list = text_setting("btl_tcp_if_exclude");
    snprintf(excluded, capacity, "%s", list ? list : "");
    return read_setting("btl_tcp_links", unused, sizeof unused) && !text_setting("btl_tcp_if_include");
}

bool cb_open_mpi_shuns_cma(void)
{
    char pml[32] = "", mtl[32] = "", mechanism[32] = "";
    if (!cb_open_mpi_layers(pml, mtl) || strcmp(pml, "ob1") != 0)
        return false;
    /* Open MPI 4 has a setting. Open MPI 5 unloads the single-copy components that it does not use. */
    if (read_setting("btl_vader_single_copy_mechanism", mechanism, sizeof mechanism))
        return strcmp(mechanism, "cma") != 0;
    return cb_host_symbol("mca_smsc") && !read_setting("smsc_cma_priority", mechanism, sizeof mechanism);
}

long cb_open_mpi_major_version(void)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING + 1] = "";
    int length;
    MPI_Get_library_version(version, &length);
    return strtol(version + strcspn(version, "0123456789"), NULL, 10);
}

struct cb_component cb_open_mpi_component(MPI_Comm comm, const char *collective)
{
    struct cb_component component = {0};
    if (!cb_is_open_mpi())
        return component;
    serving_component(comm, collective, component.name);
    if (cb_text_lists("ucc hcoll", component.name))
        component.handover = CB_HANDOVER_UNSEEN;

    char variable[80], value[sizeof component.algorithm];
    bool dynamic_rules = strcmp(component.name, "tuned") == 0 &&
                         read_setting("coll_tuned_use_dynamic_rules", value, sizeof value);
    snprintf(variable, sizeof variable, "coll_tuned_%s_algorithm", collective);
    bool forced = read_setting(variable, value, sizeof value);
    const char *rules = dynamic_rules ? text_setting("coll_tuned_dynamic_rules_filename") : NULL;
    component.rules_unreadable = rules && access(rules, R_OK) != 0;
    /* Before Open MPI 5.0, the rules file wins over a forced algorithm. Which sizes the file covers is not
     * known here. */
    if (rules && !component.rules_unreadable && (!forced || cb_open_mpi_major_version() < 5))
        snprintf(component.algorithm, sizeof component.algorithm, "rules-file");
    else if (forced && dynamic_rules)
        memcpy(component.algorithm, value, sizeof value);
    else
        component.algorithm_ignored = component.name[0] && forced;
    return component;
}
