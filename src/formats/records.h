/* A transition in JSON: an object, or a list of its parts. */
#ifndef FORMATS_RECORDS_H
#define FORMATS_RECORDS_H

#include "formats/rows.h"

typedef struct {
    Vocabulary vocabulary;
    Renaming *renaming;
    const NameRole *list_order; /* of a list's parts, up to ROLE_DROPPED; NULL if the user has to say it */
    Names names;                /* of the last object, which the next one is likely to share */
    char positions[MOST_NAMES][4];
    TupleText tuples[ROLE_NEXT + 1];
} RecordReader;

/* Sets the parts of the row that the record has, and their roles. Labels are valid until the next call. A next of
 * null ends the episode. */
bool record_read(RecordReader *reader, json_t *record, Row *row, RoleSet *roles, GError **error);

#endif
