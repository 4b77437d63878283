/* Threads for requests that wait or compute, so that the HTTP threads never do. */
#ifndef HTTP_TASKS_H
#define HTTP_TASKS_H

#include <stdbool.h>

typedef struct Tasks Tasks;

/* Threads start as they are needed, up to the limit. */
Tasks *tasks_new(void (*run)(void *item), unsigned most_threads);

/* False once tasks_finish was called. */
bool tasks_add(Tasks *tasks, void *item);

/* Runs what is queued, and waits for it. */
void tasks_finish(Tasks *tasks);
void tasks_free(Tasks *tasks);

#endif
