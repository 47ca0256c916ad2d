#include "common/measure/datatype.h"

#include <string.h>

static const struct {
    const char *label;
    int bytes;
} types[] = {
    [CB_BYTE] = {"MPI_BYTE", 1},
    [CB_CHAR] = {"MPI_CHAR", 1},
    [CB_INT] = {"MPI_INT", sizeof(int)},
    [CB_FLOAT] = {"MPI_FLOAT", sizeof(float)},
    [CB_DOUBLE] = {"MPI_DOUBLE", sizeof(double)},
    [CB_LONG_LONG] = {"MPI_LONG_LONG", sizeof(long long)},
};

const char *cb_type_label(enum cb_type type)
{
    return types[type].label;
}

int cb_type_bytes(enum cb_type type)
{
    return types[type].bytes;
}

MPI_Datatype cb_type_handle(enum cb_type type, bool reduced)
{
    /* The MPI standard allows no arithmetic on MPI_CHAR. */
    const MPI_Datatype handles[] = {
        [CB_BYTE] = MPI_BYTE,     [CB_CHAR] = reduced ? MPI_SIGNED_CHAR : MPI_CHAR,
        [CB_INT] = MPI_INT,       [CB_FLOAT] = MPI_FLOAT,
        [CB_DOUBLE] = MPI_DOUBLE, [CB_LONG_LONG] = MPI_LONG_LONG};
    return handles[type];
}

const char *cb_reduction_label(enum cb_reduction reduction)
{
    static const char *const labels[] = {"MPI_SUM",  "MPI_SUM", "MPI_PROD", "MPI_MIN", "MPI_MAX",
                                         "MPI_BAND", "MPI_BOR", "MPI_LAND", "MPI_LOR"};
    return labels[reduction];
}

MPI_Op cb_reduction_handle(enum cb_reduction reduction)
{
    const MPI_Op handles[] = {MPI_SUM,  MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX,
                              MPI_BAND, MPI_BOR, MPI_LAND, MPI_LOR};
    return handles[reduction];
}

bool cb_reduction_suits(enum cb_reduction reduction, enum cb_type type)
{
    if (type == CB_BYTE)
        return reduction == CB_BAND || reduction == CB_BOR;
    return (type != CB_FLOAT && type != CB_DOUBLE) || reduction <= CB_MAX;
}

void cb_type_store(enum cb_type type, void *element, int value)
{
    if (type == CB_INT)
        memcpy(element, &value, sizeof value);
    else if (type == CB_FLOAT)
        memcpy(element, &(float){(float)value}, sizeof(float));
    else if (type == CB_DOUBLE)
        memcpy(element, &(double){value}, sizeof(double));
    else if (type == CB_LONG_LONG)
        memcpy(element, &(long long){value}, sizeof(long long));
    else
        *(signed char *)element = (signed char)value;
}
