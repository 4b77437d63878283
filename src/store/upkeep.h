/* Looking after a data folder from outside the daemon, which may be running. Nothing in the folder is changed. */
#ifndef STORE_UPKEEP_H
#define STORE_UPKEEP_H

#include "support/problem.h"

/* Makes a new data folder with a consistent copy of the database, and the administrator's token. */
bool store_back_up(const char *folder, const char *target, GError **error);

/* Reads the whole database. False, with the first fault, if it is damaged. Otherwise the caller frees *report. */
bool store_verify(const char *folder, char **report, GError **error);

#endif
