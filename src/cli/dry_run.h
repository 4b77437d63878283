/* What a request would do. Its plans are the API's list of {spec, plan, warnings}, one for each job. */
#ifndef CLI_DRY_RUN_H
#define CLI_DRY_RUN_H

#include "cli/notices.h"

/* Whether to make one that was not asked for. A plan lists every epoch, so a large sweep's can take gigabytes. */
bool dry_run_is_cheap(const json_t *request);

/* For --dry-run: the specs with their defaults, and the forecast. */
void dry_run_present(const json_t *request, const json_t *plans);

/* On standard error, and only if the jobs may take long. NULL stands for plans that were not cheap. */
void dry_run_mention_time(const json_t *plans);

/* Says the warnings as those of the jobs with these ids, or with NULL as those of the jobs 1, 2, and so on. */
void dry_run_warn(Notices *notices, const json_t *plans, const json_t *ids);

#define DRY_RUN_OPTION(flag) \
    { \
        "dry-run", 'n', 0, G_OPTION_ARG_NONE, flag, \
            "Prints the defaults, the forecast and the warnings, and runs nothing." \
    }

#endif
