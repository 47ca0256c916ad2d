/* Answers as MPICH 3.4 without GPU support does, if it is built with assertions as Cray's is. conda-forge's
 * build has none. This shim is built alone, without shim.h. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

#include <stdlib.h>

int MPIX_GPU_query_support(int type, int *is_supported)
{
    return *is_supported = 0;
}

int MPIX_Query_cuda_support(void)
{
    abort();
}
