/* Files that people have, and that dynpg does not read. */
#ifndef FORMATS_FOREIGN_H
#define FORMATS_FOREIGN_H

#include "formats/source.h"

/* What the file is, and what to send instead; NULL if it is none of those. */
const char *foreign_advice(const Source *source);

#endif
