/* Which server a command speaks to, and with which token: from flags, the environment, the login or a local daemon.
 */
#ifndef CLI_TARGET_H
#define CLI_TARGET_H

#include "cli/options.h"

typedef struct {
    char *url; /* without a slash at its end */
    char *token, *ca_file;
    char *folder; /* if it is a local daemon, whose address and token are looked up for each request */
    bool has_own_token;
} Target;

void target_clear(Target *target);

void target_add_options(Options *options);

/* The token is NULL if none is known for this server. */
bool target_choose(Target *target, const Options *options, GError **error);

/* The same from the flags and the environment alone. The URL is NULL if they name none. */
bool target_read_given(Target *target, const Options *options, GError **error);

/* From HOST, a URL, or a link whose part after # is left out. */
bool target_set_url(Target *target, const char *text, GError **error);

/* Before each request. */
bool target_refresh(Target *target, GError **error);

bool target_is_on_this_machine(const Target *target);

/* The login is a file that only its owner can read. */
bool target_save_login(const Target *target, GError **error);
bool target_forget_login(GError **error);

#endif
