#include "protocol/token_request.h"

const Field token_fields[] = {
    {"user", FIELD_TEXT, offsetof(TokenRequest, user), "Whose it is. Tokens of the same user own the same things.",
     .max = MAX_USER_BYTES, .flags = FIELD_REQUIRED},
    {"role", FIELD_CHOICE, offsetof(TokenRequest, role),
     "A viewer reads everything; a member also makes and changes their own; an admin anyone's, and tokens.",
     .choices = role_names, .flags = FIELD_REQUIRED},
    {"expires_in", FIELD_NUMBER, offsetof(TokenRequest, seconds),
     "Seconds until it stops working. Default: never, or for an invitation a week.", 0, 1e10,
     .flags = FIELD_ABOVE_MIN},
    {"only_new", FIELD_FLAG, offsetof(TokenRequest, is_only_new),
     .help = "Refuses a user who exists already, of which the answer otherwise warns."},
    {0},
};

const Field share_fields[] = {
    {"expires_in", FIELD_NUMBER, offsetof(TokenRequest, seconds), "Seconds until it stops working. Default: never.",
     0, 1e10, .flags = FIELD_ABOVE_MIN},
    {0},
};
