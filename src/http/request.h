/* What a route's handler gets, and how it answers. */
#ifndef HTTP_REQUEST_H
#define HTTP_REQUEST_H

#include "formats/fields.h"
#include "formats/json_out.h"
#include "http/access.h"
#include "http/parking.h"
#include "jobs/scheduler.h"
#include "support/embedded.h"

/* The parts of the daemon that requests use. */
typedef struct {
    Store *store;
    Catalog catalog;
    Scheduler *scheduler;
    Parking *parking;
    Access *access;
    unsigned workers;
} Services;

/* The query parameters of all routes; a route's table says which it takes. */
typedef struct {
    Page page;
    double gamma, wait, seed, epoch;
    uint64_t horizon, every;
    bool is_dry_run;
    unsigned format;
    UploadOptions upload;
} Query;

typedef struct Route Route;

typedef struct {
    const Services *services;
    struct MHD_Connection *connection; /* only quick handlers may touch it */
    const Route *route;
    int64_t id; /* in the path */
    Query query;
    GByteArray *body;
    FILE *upload; /* the body, for a route that takes files */
    double began;

    /* Instead of answering, a quick handler may set this: it is called again when the job with the request's id
     * changes, or at this time. */
    double wait_until;

    unsigned status;
    struct MHD_Response *response;
} Request;

/* Answers through one of the functions below, or fails with a Problem. */
typedef bool Handler(Request *request, GError **error);

enum {
    ROUTE_QUICK = 1, /* runs on an HTTP thread: it waits for nothing, and its work is small */
    ROUTE_PUBLIC = 2,
    ROUTE_TAKES_FILE = 4,
};

struct Route {
    const char *method, *path;
    Handler *handle;
    const Field *query;
    unsigned flags;
};

/* All take over what they are given. Each returns true, or false if it is given NULL, so a handler can end with
 * one. */
bool reply_response(Request *request, unsigned status, const char *type, struct MHD_Response *response);
bool reply_text(Request *request, unsigned status, const char *type, GString *text);
bool reply_json_text(Request *request, GString *text);
bool reply_empty(Request *request);
bool reply_json(Request *request, unsigned status, json_t *value);

/* A file to save under this name, which holds nothing of a user's. Borrows the file. */
bool reply_file(Request *request, const char *type, const char *name, FILE *file);

/* With a Location, relative to the collection that was posted to. */
bool reply_created(Request *request, const char *collection, json_t *resource);

/* An RFC 9457 problem document. */
void reply_problem(Request *request, const GError *error);

json_t *request_json(const Request *request, GError **error);

/* The part of 0 to total that the query's limit and offset select. */
typedef struct {
    uint32_t begin, end;
} Span;
Span request_span(const Request *request, uint32_t total);

#endif
