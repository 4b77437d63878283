/* Query parameters. The command line makes options from the tables that are named here; the others are beside
 * their routes. */
#ifndef PROTOCOL_QUERY_H
#define PROTOCOL_QUERY_H

#include "formats/upload.h"
#include "protocol/terms.h"
#include "support/fields.h"

/* A route has arrays or LaTeX, never both. */
enum { AS_JSON, AS_CSV, AS_NPZ, AS_LATEX = AS_NPZ };

enum { BY_STATE, BY_LOSS };

/* The query parameters of all routes; a route's table says which it takes. */
typedef struct {
    Page page;
    Filter filter;
    unsigned state, algorithm; /* NO_CHOICE for any */
    double gamma, wait, seed, epoch, epsilon, from, to;
    uint64_t horizon, every, points, baseline, x, y, seeds;
    bool is_dry_run, is_strict, has_neighbours, is_last, wants_whole_specs, wants_ended_only, wants_wrong_only;
    unsigned format, metric, axis, scale;
    unsigned state_order; /* NO_CHOICE if none is asked for */
    const char *jobs, *at, *by, *where;
    UploadOptions upload;
} Query;

/* clang-format off */
#define QUERY_OFFSET {"offset", FIELD_COUNT, offsetof(Query, page.offset), "How many entries to skip.", 0, .max = MAX_COUNT}
#define QUERY_WHERE {"where", FIELD_TEXT, offsetof(Query, where), "Conditions on the spec, such as update=natural,seeds>=10.", .max = 2000}
#define QUERY_PAGE {"limit", FIELD_COUNT, offsetof(Query, page.limit), "The most entries to return.", 0, 1e5, .fallback = 1000}, QUERY_OFFSET
/* clang-format on */

extern const Field no_query[], page_query[], list_query[], job_list_query[], experiment_job_list_query[],
    upload_query[];

#endif
