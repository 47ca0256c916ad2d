/* Algorithm and bus bandwidth of a collective, by nccl-tests' definitions. */
#ifndef CB_MEASURE_BUS_H
#define CB_MEASURE_BUS_H

#include "common/benchmark.h"

/* Over the table's size and the time. Both are NAN where they are not defined. */
struct cb_bus_factors {
    double algorithm, bus;
};

struct cb_bus_factors cb_bus_factors_of(const struct cb_benchmark *benchmark, int ranks);

#endif
