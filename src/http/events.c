/* Server-sent events. A stream keeps no queue: whenever it may write, it tells how the job differs from what it
 * last told, so a slow reader costs nothing and misses nothing that still matters. */
#include <stdatomic.h>
#include <string.h>

#include "http/routes.h"
#include "support/sync.h"

enum { MOST_STREAMS = 256 };
/* A closed client shows only when something is written. */
static const double progress_seconds = 0.2, heartbeat_seconds = 5;

static atomic_uint open_streams;

typedef struct {
    const Services *services;
    struct MHD_Connection *connection;
    int64_t job;
    json_t *told;
    GString *unsent;
    uint64_t ticket; /* of the last look */
    bool has_looked; /* since it was last parked */
    double last_write;
} Stream;

static void append_event(Stream *stream, const char *name, const json_t *job)
{
    g_autofree char *data = json_to_text(job);
    g_string_append_printf(stream->unsent, "event: %s\ndata: %s\n\n", name, data);
}

static bool differs(const json_t *a, const json_t *b, const char *member)
{
    return !json_equal(json_object_get(a, member), json_object_get(b, member));
}

static bool look(Stream *stream)
{
    g_autoptr(json_t) job = job_document(stream->services, stream->job, NULL);
    if (!job)
        return false;
    json_object_del(job, "spec");
    if (differs(job, stream->told, "progress"))
        append_event(stream, "progress", job);
    if (differs(job, stream->told, "state"))
        append_event(stream, "state", job);
    if (!stream->unsent->len && monotonic_seconds() > stream->last_write + heartbeat_seconds)
        g_string_append(stream->unsent, ":\n\n");
    json_decref(stream->told);
    stream->told = g_steal_pointer(&job);
    return true;
}

static ssize_t read_stream(void *argument, uint64_t position, char *buffer, size_t room)
{
    (void)position;
    Stream *stream = argument;
    Parking *parking = stream->services->parking;
    if (!stream->has_looked) {
        stream->ticket = parking_ticket(parking, stream->job);
        stream->has_looked = true;
        if (!look(stream))
            return MHD_CONTENT_READER_END_OF_STREAM;
    }
    if (!stream->unsent->len) {
        stream->has_looked = false;
        bool goes_on =
            !job_has_ended(stream->told) && parking_park(parking, stream->connection, stream->job, stream->ticket,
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
    open_streams--;
}

bool stream_job(Request *request, GError **error)
{
    g_autoptr(json_t) job = job_document(request->services, request->id, error);
    if (!job)
        return false;
    if (open_streams >= MOST_STREAMS)
        return fail(error, PROBLEM_BUSY, "the server has its limit of %d event streams open", MOST_STREAMS);
    open_streams++;
    Stream *stream = g_new(Stream, 1);
    *stream = (Stream){request->services, request->connection, request->id, .unsent = g_string_new(NULL)};
    reply_response(request, MHD_HTTP_OK, "text/event-stream",
                   MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, 4096, read_stream, stream, free_stream));
    /* Or nginx would hold the events back. */
    return MHD_add_response_header(request->response, "X-Accel-Buffering", "no");
}
