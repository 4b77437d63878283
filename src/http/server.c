/* A request's way through libmicrohttpd: it is admitted on the first call, its body is taken in, and then its
 * handler runs, here or on a task thread. */
#include "http/server.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "http/form.h"
#include "http/routes.h"
#include "http/tasks.h"
#include "support/files.h"
#include "support/log.h"
#include "support/sync.h"

enum {
    HTTP_THREADS = 2,
    TASK_THREADS = 32,
    MOST_CONNECTIONS = 1000,
    IDLE_SECONDS = 30,
    MAX_BODY_BYTES = 64 << 20,
    /* Closing a connection with unread data can destroy the answer, so a refused body is read if it is small. */
    DRAINED_BYTES = 4 << 20,
};

struct Server {
    const Services *services;
    struct MHD_Daemon *daemon;
    Tasks *tasks;
    atomic_uint requests; /* under way */
};

typedef struct {
    Request request;
    json_t *query;
    Form *form;
    size_t received;
    atomic_bool is_handled; /* publishes what a task thread wrote */
} Exchange;

static const char *header(const Request *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

static size_t body_limit(const Request *request)
{
    return request->route && request->route->flags & ROUTE_TAKES_FILE ? MAX_UPLOAD_BYTES : MAX_BODY_BYTES;
}

static bool check_body_size(const Request *request, size_t size, GError **error)
{
    return size <= body_limit(request) ||
           fail(error, PROBLEM_TOO_LARGE, "the body is larger than the limit of %zu MiB",
                body_limit(request) >> 20);
}

static size_t announced_size(const Request *request)
{
    const char *length = header(request, MHD_HTTP_HEADER_CONTENT_LENGTH);
    return length ? strtoull(length, NULL, 10) : 0;
}

typedef struct {
    json_t *query;
    GError **error;
} Gathering;

static enum MHD_Result gather_parameter(void *argument, enum MHD_ValueKind kind, const char *name,
                                        const char *value)
{
    (void)kind;
    const Gathering *gathering = argument;
    if (json_object_get(gathering->query, name))
        return invalid(gathering->error, "%.100s: the query parameter is given twice", name);
    return !name[0] || json_object_set_new(gathering->query, name, json_string(value ? value : "")) == 0 ||
           malformed(gathering->error, "%.100s: the query parameter is not UTF-8", name);
}

static bool admit(Exchange *exchange, const char *method, const char *path, GString *allowed, GError **error)
{
    Request *request = &exchange->request;
    const Services *services = request->services;
    bool is_api = g_str_has_prefix(path, API);
    if (!is_api && strcmp(method, MHD_HTTP_METHOD_GET) == 0 && reply_dashboard(request, path))
        return true;
    g_autoptr(GError) unrouted = NULL;
    request->route = route_find(method, path, &request->id, allowed, &unrouted);
    bool is_public = request->route ? request->route->flags & ROUTE_PUBLIC : !is_api;
    if (!is_public && !access_check(services->access, request->connection, method, error))
        return false;
    if (!request->route) {
        g_propagate_error(error, g_steal_pointer(&unrouted));
        return false;
    }
    MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, gather_parameter,
                              &(Gathering){exchange->query, error});
    if (*error || !fields_read_query(request->route->query, exchange->query, &request->query, error) ||
        !check_body_size(request, announced_size(request), error))
        return false;
    if (!(request->route->flags & ROUTE_TAKES_FILE))
        return true;
    exchange->form = form_open(request);
    return (request->upload = scratch_file(store_folder(services->store), error));
}

static enum MHD_Result send_response(const Request *request)
{
    static const char *const headers[][2] = {
        {"Cache-Control", "private, no-cache"},
        {"Content-Security-Policy",
         "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
        {"Referrer-Policy", "no-referrer"},
        {"X-Content-Type-Options", "nosniff"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
        MHD_add_response_header(request->response, headers[i][0], headers[i][1]);
    return MHD_queue_response(request->connection, request->status, request->response);
}

static enum MHD_Result begin(Exchange *exchange, const char *method, const char *path)
{
    Request *request = &exchange->request;
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) allowed = g_string_new(NULL);
    if (admit(exchange, strcmp(method, MHD_HTTP_METHOD_HEAD) == 0 ? MHD_HTTP_METHOD_GET : method, path, allowed,
              &error))
        return MHD_YES;
    reply_problem(request, error);
    if (error->code == PROBLEM_WRONG_METHOD)
        MHD_add_response_header(request->response, MHD_HTTP_HEADER_ALLOW, allowed->str);
    bool is_unwelcome = error->code == PROBLEM_UNAUTHORISED || error->code == PROBLEM_TOO_LARGE;
    bool answers_now =
        header(request, MHD_HTTP_HEADER_EXPECT) || (is_unwelcome && announced_size(request) > DRAINED_BYTES);
    return answers_now ? send_response(request) : MHD_YES;
}

static enum MHD_Result receive(Exchange *exchange, const char *data, size_t size)
{
    Request *request = &exchange->request;
    g_autoptr(GError) error = NULL;
    exchange->received += size;
    /* No answer can be sent in the middle of a body, so one that never ends is cut off. */
    if (request->response)
        return exchange->received <=
               (request->status == PROBLEM_UNAUTHORISED ? DRAINED_BYTES : 2 * body_limit(request));
    if (check_body_size(request, exchange->received, &error)) {
        if (!request->upload)
            g_byte_array_append(request->body, (const guint8 *)data, (guint)size);
        else if (exchange->form)
            form_take(exchange->form, data, size, &error);
        else if (fwrite(data, 1, size, request->upload) != size)
            fail_io(&error, "keep the upload");
    }
    if (error)
        reply_problem(request, error);
    return MHD_YES;
}

static void handle(Request *request)
{
    g_autoptr(GError) error = NULL;
    request->wait_until = 0;
    if (request->route->handle(request, &error))
        return;
    if (!error)
        (void)fail(&error, PROBLEM_INTERNAL, "the answer could not be made");
    if (error->code >= PROBLEM_INTERNAL)
        log_line("%s %s: %s", request->route->method, request->route->path, error->message);
    reply_problem(request, error);
}

static void run_task(void *item)
{
    Exchange *exchange = item;
    struct MHD_Connection *connection = exchange->request.connection;
    handle(&exchange->request);
    exchange->is_handled = true;
    MHD_resume_connection(connection);
}

static void refuse_while_stopping(Request *request)
{
    g_autoptr(GError) error = g_error_new(PROBLEM, PROBLEM_UNAVAILABLE, "the server is shutting down");
    reply_problem(request, error);
}

static enum MHD_Result dispatch(const Server *server, Exchange *exchange)
{
    Request *request = &exchange->request;
    if (exchange->is_handled || request->response)
        return send_response(request);
    g_autoptr(GError) error = NULL;
    if (exchange->form && !form_finish(exchange->form, exchange->query, &error)) {
        reply_problem(request, error);
        return send_response(request);
    }
    if (!(request->route->flags & ROUTE_QUICK)) {
        MHD_suspend_connection(request->connection);
        if (!tasks_add(server->tasks, exchange)) {
            refuse_while_stopping(request);
            MHD_resume_connection(request->connection);
        }
        return MHD_YES;
    }
    uint64_t ticket = parking_ticket(server->services->parking, request->id);
    handle(request);
    if (request->response)
        return send_response(request);
    if (parking_park(server->services->parking, request->connection, request->id, ticket, request->wait_until))
        return MHD_YES;
    refuse_while_stopping(request);
    return send_response(request);
}

static enum MHD_Result on_call(void *argument, struct MHD_Connection *connection, const char *path,
                               const char *method, const char *version, const char *data, size_t *size,
                               void **state)
{
    (void)version;
    Server *server = argument;
    Exchange *exchange = *state;
    if (!exchange) {
        server->requests++;
        *state = exchange = g_new0(Exchange, 1);
        exchange->request =
            (Request){server->services, connection, .body = g_byte_array_new(), .began = monotonic_seconds()};
        exchange->query = json_object();
        return begin(exchange, method, path);
    }
    size_t taken = *size;
    *size = 0;
    return taken ? receive(exchange, data, taken) : dispatch(server, exchange);
}

static void on_end(void *argument, struct MHD_Connection *connection, void **state,
                   enum MHD_RequestTerminationCode how)
{
    (void)connection;
    (void)how;
    Exchange *exchange = g_steal_pointer(state);
    if (!exchange)
        return;
    atomic_load(&exchange->is_handled);
    reply_response(&exchange->request, 0, NULL, NULL);
    g_clear_pointer(&exchange->form, form_free);
    g_clear_pointer(&exchange->request.upload, fclose);
    g_byte_array_unref(exchange->request.body);
    json_decref(exchange->query);
    g_free(exchange);
    ((Server *)argument)->requests--;
}

Server *server_start(int socket, const Services *services, GError **error)
{
    Server *server = g_new(Server, 1);
    *server = (Server){services, .tasks = tasks_new(run_task, TASK_THREADS)};
    server->daemon =
        MHD_start_daemon(MHD_USE_EPOLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, on_call, server,
                         MHD_OPTION_LISTEN_SOCKET, socket, MHD_OPTION_THREAD_POOL_SIZE, (unsigned)HTTP_THREADS,
                         MHD_OPTION_CONNECTION_LIMIT, (unsigned)MOST_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT,
                         (unsigned)IDLE_SECONDS, MHD_OPTION_NOTIFY_COMPLETED, on_end, server, MHD_OPTION_END);
    if (server->daemon)
        return server;
    (void)fail(error, PROBLEM_INTERNAL, "cannot start the HTTP server");
    tasks_free(server->tasks);
    g_free(server);
    return NULL;
}

void server_stop(Server *server)
{
    tasks_finish(server->tasks);
    /* Lets the last answers go out. libmicrohttpd would abort on a connection that is still suspended. */
    for (int waited = 0; server->requests && waited < 200; waited++)
        g_usleep(1000);
    MHD_stop_daemon(server->daemon);
    tasks_free(server->tasks);
    g_free(server);
}
