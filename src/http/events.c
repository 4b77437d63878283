/* Server-sent events. A stream keeps no queue: whenever it may write, it tells how its subject differs from what it
 * last told, so a slow reader costs nothing and misses nothing that still matters. */
#include <string.h>

#include "http/connections.h"
#include "http/routes.h"
#include "support/sync.h"

static const double progress_seconds = 0.2, heartbeat_seconds = 10;

/* What is told: an object with a progress and perhaps a state. */
typedef json_t *Subject(const Services *services, int64_t id, GError **error);

typedef struct {
    const Services *services;
    struct MHD_Connection *connection;
    Principal principal;
    Subject *subject;
    int64_t id, awaited; /* the job whose changes wake it at once, or 0 */
    json_t *told;
    GString *unsent;
    uint64_t ticket; /* of the last look */
    bool has_looked; /* since it was last parked */
    double last_write;
} Stream;

static void tell_change(Stream *stream, const char *member, const json_t *now)
{
    if (!json_object_get(now, member) ||
        json_equal(json_object_get(now, member), json_object_get(stream->told, member)))
        return;
    g_autofree char *data = json_to_text(now);
    if (has_ended(now) && strcmp(member, "state") == 0)
        g_string_append_printf(stream->unsent, "id: %s\n", json_text_at(now, "ended"));
    g_string_append_printf(stream->unsent, "event: %s\ndata: %s\n\n", member, data);
}

static bool look(Stream *stream)
{
    bool may_go_on = !connection_is_closed(stream->connection) &&
                     access_recheck(stream->services->access, &stream->principal, NULL);
    g_autoptr(json_t) now = may_go_on ? stream->subject(stream->services, stream->id, NULL) : NULL;
    if (!now)
        return false;
    tell_change(stream, "progress", now);
    tell_change(stream, "state", now);
    if (!stream->unsent->len && monotonic_seconds() > stream->last_write + heartbeat_seconds)
        g_string_append(stream->unsent, ":\n\n");
    json_decref(stream->told);
    stream->told = g_steal_pointer(&now);
    return true;
}

static ssize_t read_stream(void *argument, uint64_t position, char *buffer, size_t room)
{
    (void)position;
    Stream *stream = argument;
    Parking *parking = stream->services->parking;
    if (!stream->has_looked) {
        stream->ticket = parking_ticket(parking, stream->awaited);
        stream->has_looked = true;
        if (!look(stream))
            return MHD_CONTENT_READER_END_OF_STREAM;
    }
    if (!stream->unsent->len) {
        stream->has_looked = false;
        bool goes_on =
            !has_ended(stream->told) && parking_park(parking, stream->connection, stream->awaited, stream->ticket,
                                                     monotonic_seconds() + progress_seconds);
        return goes_on ? 0 : MHD_CONTENT_READER_END_OF_STREAM;
    }
    size_t size = MIN(room, stream->unsent->len);
    memcpy(buffer, stream->unsent->str, size);
    g_string_erase(stream->unsent, 0, (gssize)size);
    stream->last_write = monotonic_seconds();
    return (ssize_t)size;
}

static void free_stream(void *argument)
{
    Stream *stream = argument;
    json_decref(stream->told);
    g_string_free(stream->unsent, true);
    g_free(stream);
}

/* An EventSource reconnects until it gets a 204. It sends the id of the last event back, which is the time of the
 * end, so anyone who has not heard of this very end still gets the last state. */
static bool knows_the_end(const Request *request, const json_t *now)
{
    const char *last_id = MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, "Last-Event-ID");
    return has_ended(now) && g_strcmp0(last_id, json_text_at(now, "ended")) == 0;
}

static bool reply_events(Request *request, Subject *subject, int64_t awaited, GError **error)
{
    g_autoptr(json_t) now = subject(request->services, request->id, error);
    if (now && knows_the_end(request, now))
        return reply_empty(request);
    if (!now || !request_hold(request, error))
        return false;
    Stream *stream = g_new(Stream, 1);
    *stream = (Stream){request->services,
                       request->connection,
                       request->principal,
                       subject,
                       request->id,
                       awaited,
                       .unsent = g_string_new("retry: 1000\n\n")};
    reply_response(request, MHD_HTTP_OK, "text/event-stream",
                   MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, 4096, read_stream, stream, free_stream));
    /* Or nginx would hold the events back. */
    return MHD_add_response_header(request->response, "X-Accel-Buffering", "no");
}

/* The revision grows whenever something is stored, and the busy time while anything runs. */
static json_t *server_document(const Services *services, int64_t id, GError **error)
{
    (void)id, (void)error;
    Load load = scheduler_load(services->job_service.scheduler);
    return json_pack("{s{sI sI sI sf}}", "progress", "revision", (json_int_t)store_revision(services->store),
                     "queued", (json_int_t)load.queued, "running", (json_int_t)load.running, "busy_seconds",
                     floor(load.busy_seconds));
}

bool stream_job(Request *request, GError **error)
{
    return reply_events(request, job_document, request->id, error);
}

bool stream_experiment(Request *request, GError **error)
{
    return reply_events(request, experiment_document, 0, error);
}

bool stream_server(Request *request, GError **error) { return reply_events(request, server_document, 0, error); }
