/* The layouts in which pandas' to_json writes a data frame. */
#ifndef FORMATS_FRAMES_H
#define FORMATS_FRAMES_H

#include "support/json.h"
#include "support/problem.h"

/* If the document is a frame, replaces it by an object of columns or of transitions, without the row numbers. */
bool frame_unwrap(json_t **document, GError **error);

#endif
