/* Features as users give them: "one_hot", {"aggregate": a group by state}, or {"matrix": a row by state and
 * action}. */
#ifndef FORMATS_FEATURES_H
#define FORMATS_FEATURES_H

#include "dynpg/config.h"
#include "formats/model.h"

/* Clear the features afterwards, even if it fails. */
bool features_read(const json_t *given, const Model *model, DynpgFeatures *features, GError **error);
void features_clear(DynpgFeatures *features);

#endif
