/* Reads --layer, which is a list such as "mpi,ofi:tcp@eth1,ucx:rc+ud". */
#include "common/cli/readers.h"

#include "common/cli/scan.h"
#include "common/layers/open.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* Cuts off what follows `separator`, and copies it. Fails if that is empty, too long, or no name. */
static bool take_suffix(char *text, char separator, char name[64])
{
    char *suffix = strchr(text, separator);
    if (!suffix)
        return true;
    *suffix++ = '\0';
    for (const char *c = suffix; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr("_-.:;+^", *c))
            return false;
    return *suffix && snprintf(name, 64, "%s", suffix) < 64;
}

static bool read_choice(char *text, struct cb_layer_choice *choice)
{
    int kind;
    *choice = (struct cb_layer_choice){0};
    if (!take_suffix(text, '@', choice->device) || !take_suffix(text, ':', choice->transport) ||
        !cb_scan_choice(text, cb_layer_names, &kind))
        return false;
    choice->kind = kind;
    for (char *c = choice->transport; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    cb_text_append(choice->word, sizeof choice->word, "%s%s%s%s%s", cb_layer_names[kind],
                   choice->transport[0] ? ":" : "", choice->transport, choice->device[0] ? "@" : "",
                   choice->device);
    return kind != CB_LAYER_MPI || strcmp(choice->word, "mpi") == 0;
}

CB_READER(cb_read_layers)
{
    struct cb_layer_settings *layers = &settings->layers;
    layers->count = 0;
    for (struct cb_fields fields = cb_fields(value, ','); cb_fields_next(&fields);) {
        struct cb_layer_choice choice;
        if (!read_choice(fields.field, &choice) || !cb_layer_is_built(choice.kind, error))
            return false;
        for (int i = 0; i < layers->count; i++)
            if (strcmp(layers->list[i].word, choice.word) == 0)
                return cb_fail(error, "%s is named twice", choice.word);
        if (layers->count == CB_MAX_LAYERS)
            return cb_fail(error, "there are more than %d layers", CB_MAX_LAYERS);
        int place = choice.kind == CB_LAYER_MPI ? 0 : layers->count;
        memmove(&layers->list[place + 1], &layers->list[place],
                (size_t)(layers->count++ - place) * sizeof choice);
        layers->list[place] = choice;
    }
    if (layers->count == 1 && layers->list[0].kind == CB_LAYER_MPI)
        layers->count = 0;
    return true;
}
