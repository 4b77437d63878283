/* What a route's handler gets, and how it answers. */
#ifndef HTTP_REQUEST_H
#define HTTP_REQUEST_H

#include "http/access.h"
#include "http/parking.h"
#include "protocol/query.h"
#include "scheduler/control.h"
#include "support/embedded.h"
#include "support/fields.h"
#include "support/json_out.h"

/* The parts of the daemon that requests use. */
typedef struct {
    Store *store;
    JobService job_service;
    Parking *parking;
    Access *access;
    const char *public_url; /* or NULL */
    bool has_tls;
    unsigned most_connections;
} Services;

typedef struct Route Route;

typedef struct {
    const Services *services;
    struct MHD_Connection *connection; /* only quick handlers may touch it */
    const Route *route;
    int64_t id; /* in the path */
    Principal principal;
    Query query;
    GByteArray *body;
    FILE *upload; /* the body, for a route that takes files, or if it is long */
    Holding holding;
    double began;

    /* From the headers. */
    char *path, *base_url, *idempotency_key, *known_tags;
    int64_t expected_revision; /* of the record, from If-Match */
    bool accepts_gzip;
    Digest fingerprint;

    /* Instead of answering, a quick handler may set this: it is called again when the job with the request's id, or
     * for an experiment any job, changes; or at this time. */
    double wait_until;
    bool is_held;

    char revision[24]; /* of the record in the answer, which leads its ETag; empty for other answers */
    FILE *spill;       /* the start of a long answer */
    Claim writing;     /* what that answer takes while it is written */
    size_t looks_at;   /* the length at which its text is next moved */
    Claim answer;      /* what the response takes until it is sent */
    unsigned status;
    struct MHD_Response *response;
} Request;

/* Answers through one of the functions below, or fails with a Problem. */
typedef bool Handler(Request *request, GError **error);

enum {
    /* Without either of the next two, a route is costly work (scheduler/door.h). */
    ROUTE_QUICK = 1,   /* runs on an HTTP thread: it waits for nothing, and its work is small */
    ROUTE_CONTROL = 8, /* its work is small, but it waits for the disk or for a job */
    ROUTE_TAKES_FILE = 2,
    ROUTE_RESULTS = 4, /* reads its job's results, so it waits for the last ones of a cancelled job */
};

struct Route {
    const char *method, *path;
    Handler *handle;
    Need need;
    const char *summary;
    /* Names of schemas in openapi.json, or NULL; an answer with a star is 201. */
    const char *body, *answer;
    const Field *query;
    unsigned flags;
};

/* What the id in the route's path is of. */
RecordKind route_kind(const Route *route);

/* All take over what they are given. Each returns true, or false if it is given NULL, so a handler can end with
 * one. */
bool reply_response(Request *request, unsigned status, const char *type, struct MHD_Response *response);
bool reply_json(Request *request, unsigned status, json_t *value);
bool reply_empty(Request *request);

/* The answer to a GET gets an ETag, and is compressed if it is long and the client accepts that. */
bool reply_text(Request *request, unsigned status, const char *type, GString *text);
bool reply_json_text(Request *request, GString *text);

/* Call it while writing a long text, which it then moves to a file. reply_text sends both parts. Once the work has
 * failed, it drops the text and returns false. */
bool reply_spill(Request *request, GString *text);

/* A scratch file for an answer, whose making takes at most so many bytes of scratch space in all. */
FILE *reply_scratch(const Request *request, double bytes, GError **error);

/* Borrows the file. */
bool reply_file(Request *request, const char *type, FILE *file);

/* Offers the answer as a file such as job-7-trace.csv. */
bool reply_name(Request *request, const char *part, const char *extension);

/* Drops whatever was answered so far. */
void reply_discard(Request *request);

/* Adds the new resource's Location to an answer. */
bool reply_locate(Request *request, const char *collection, int64_t id);

/* An RFC 9457 problem document. */
void reply_problem(Request *request, const GError *error);

/* The same from a handler, with more members, which it borrows. It clears the error. */
bool reply_problem_with(Request *request, json_t *members, GError **error);

/* A record's ETag is "REVISION-DIGEST". If-Match compares only the revision, since a job's progress is no edit. */
void request_note_revision(Request *request, const json_t *record);
int64_t revision_in(const char *if_match);

json_t *request_json(const Request *request, GError **error);

/* The sender, with the Idempotency-Key. The fingerprint covers the path, the body and, unless it is NULL, this
 * text. */
Origin request_origin(Request *request, const char *more);

/* The part of 0 to total that the query's limit and offset select. */
typedef struct {
    uint32_t begin, end;
} Span;
Span request_span(const Request *request, uint32_t total);

/* request_hold counts the request among those that stay open for long, and fails if there are too many.
 * request_let_go undoes it. */
bool request_hold(Request *request, GError **error);
void request_let_go(Request *request);

#endif
