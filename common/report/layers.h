/* What a report says about the layers of --layer: their names, and their results side by side. */
#ifndef CB_REPORT_LAYERS_H
#define CB_REPORT_LAYERS_H

#include "common/report/view.h"

/* Completes launch->layers from their surveys, and adds their facts and warnings. */
void cb_layers_describe(struct cb_launch *launch);

/* The table of several layers. */
extern const struct cb_view cb_layers_view;

#endif
