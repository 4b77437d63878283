/* What is asked of a new token, invitation or share link. */
#ifndef PROTOCOL_TOKEN_REQUEST_H
#define PROTOCOL_TOKEN_REQUEST_H

#include "protocol/terms.h"
#include "support/fields.h"

typedef struct {
    const char *user;
    unsigned role;
    double seconds;
    bool is_only_new;
} TokenRequest;

extern const Field token_fields[], share_fields[];

#endif
