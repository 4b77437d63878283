/* A network as a spec gives it: its shape, and the weights from which it starts. */
#ifndef SPEC_NETWORK_H
#define SPEC_NETWORK_H

#include "formats/model.h"
#include "spec/fields.h"

/* Indexed by DynpgActivation, and closed by NULL. */
extern const char *const activation_names[];

/* For the table of fields, over SpecValues. What the spec leaves out is taken from init.weights. */
bool network_read_hidden(const json_t *list, void *spec, GError **error);
json_t *network_write_hidden(const void *spec);
double network_default_activation(const void *spec);

/* From {activation, actions, layers} to the engine's order. The caller frees the weights. */
double *network_read_weights(const json_t *document, const DynpgConfig *config, const Model *model, GError **error);

#endif
