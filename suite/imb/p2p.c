/* cb_imb_p2p: the benchmarks of IMB-P2P, in the order in which IMB runs them. */
#include "common/base/numbers.h"
#include "pt2pt/pt2pt.h"

static const struct cb_benchmark benchmarks[] = {
    {"p2p_pingpong", "PingPong", &cb_imb_p2p_pairs, .operation = &cb_touched_ping_pong},
    {"p2p_pingping", "PingPing", &cb_imb_p2p_pairs, .operation = &cb_touched_ping_ping},
    {"p2p_unirandom", "Unirandom", &cb_imb_p2p_group, .operation = &cb_random_one_way},
    {"p2p_birandom", "Birandom", &cb_imb_p2p_group, .operation = &cb_random_both_ways},
    {"p2p_corandom", "Corandom", &cb_imb_p2p_group, .operation = &cb_random_at_once},
    {"p2p_stencil2d", "Stencil2D", &cb_imb_p2p_group, .operation = &cb_stencil_2d},
    {"p2p_stencil3d", "Stencil3D", &cb_imb_p2p_group, .operation = &cb_stencil_3d},
    {"p2p_sendrecv_replace", "SendRecv_Replace", &cb_imb_p2p_group, .operation = &cb_sendrecv_replace},
};

const struct cb_program cb_program_imb_p2p = {
    "cb_imb_p2p", "The benchmarks named, or else all of IMB-P2P: messages among all ranks. -list lists them.",
    benchmarks, CB_LENGTH(benchmarks), .part = CB_IMB_P2P};
