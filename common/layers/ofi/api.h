/* What the two files of the libfabric layer share. Most of libfabric's interface is inline functions that
 * call through its objects, so only a few functions must be looked up. */
#ifndef CB_LAYERS_OFI_API_H
#define CB_LAYERS_OFI_API_H

#include "common/layer.h"

#include <rdma/fabric.h>
#include <rdma/fi_errno.h>

struct cb_ofi_api {
    __typeof__(fi_getinfo) *getinfo;
    __typeof__(fi_dupinfo) *dupinfo;
    __typeof__(fi_freeinfo) *freeinfo;
    __typeof__(fi_fabric) *fabric;
    __typeof__(fi_strerror) *strerror;
    __typeof__(fi_version) *version;
};

/* Returns the provider and device to use, and writes their names and the versions to the layer. On failure it
 * returns NULL. */
struct fi_info *cb_ofi_choose(const struct cb_ofi_api *api, const struct cb_layer_request *request,
                              struct cb_layer *layer);

#endif
