/* Decides the method's defaults, by the family's conventions and --classic. Makes no MPI call. */
#ifndef CB_PLAN_CHOOSE_H
#define CB_PLAN_CHOOSE_H

#include "common/measure/method.h"

struct cb_method cb_method_choose(const struct cb_benchmark *benchmark,
                                  const struct cb_membership *membership, const struct cb_settings *settings);

enum cb_timer_kind cb_method_timer(const struct cb_settings *settings);

#endif
