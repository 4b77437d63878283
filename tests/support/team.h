/* Callers other than the administrator, experiments, and event streams that stay open. */
#ifndef TESTS_TEAM_H
#define TESTS_TEAM_H

#include "support/daemon.h"

typedef struct {
    int id;
    const char *token, *url;
} Secret;

/* Posts for a token, an invitation or a share link. */
Secret secret_from(const Daemon *daemon, const char *token, const char *path, const char *body);
Secret token_for(const Daemon *daemon, const char *user, const char *role);

/* Signs in, and returns the Cookie header. */
const char *cookie_for(const Daemon *daemon, const char *token);

/* Posts with this token, and returns the new id. */
int create_as(const Daemon *daemon, const char *token, const char *path, const char *body);

/* The experiment, which must end in this state. */
json_t *await_experiment(const Daemon *daemon, int experiment, const char *state);

typedef struct Listening Listening;

/* Sends a GET with this header, and returns once the first event or the whole answer has come. */
Listening *listening_start(const Daemon *daemon, const char *path, const char *header);
long listening_status(const Listening *listening);

/* The server must end the stream. Returns all that it has sent. */
const char *listening_await_end(Listening *listening);
void listening_free(Listening *listening);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Listening, listening_free)

#define QUICK_JOB "{'mdp': 1, 'algorithm': 'dynpg'}"
#define ENDLESS_JOB "{'mdp': 1, " ENDLESS "}"

#endif
