/* A request's way through libmicrohttpd: it is admitted on the first call, its body is taken in, and then its
 * handler runs, here or behind the door. */
#include "http/server.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "http/body.h"
#include "http/connections.h"
#include "http/headers.h"
#include "http/routes.h"
#include "support/log.h"
#include "support/sync.h"

enum {
    HTTP_THREADS = 2,
    IDLE_SECONDS = 30,
    /* A quick route is on nobody's account, so beyond these it is handled again as costly work. */
    QUICK_WORK_BYTES = 1 << 20,
    QUICK_ANSWER_BYTES = 64 << 10,
};

struct Server {
    const Services *services;
    const Tls *tls;
    struct MHD_Daemon *daemon;
    atomic_uint requests; /* under way */
};

typedef struct {
    Request request;
    char method[12];
    json_t *query;
    Form *form;
    size_t received;
    uint64_t ticket;        /* for parking, from before the handler looked */
    atomic_bool is_handled; /* publishes what the door's thread wrote */
} Exchange;

/* A member's share links have one account together, apart from the member's own. */
static Account *account_of(const Request *request)
{
    const Principal *who = &request->principal;
    g_autofree char *name = g_strconcat(who->role == ROLE_SHARE ? "\nlinks of " : "", who->user, NULL);
    return ledger_account(scheduler_ledger(request->services->job_service.scheduler), name);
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
    bool is_public = request->route ? request->route->need == NEED_NOTHING : !is_api;
    if (!is_public && !access_identify(services->access, request->connection, method, &request->principal, error))
        return false;
    if (!is_public)
        connections_note(request->connection, CONNECTION_KNOWN);
    if (!request->route) {
        g_propagate_error(error, g_steal_pointer(&unrouted));
        return false;
    }
    if (!access_permit(services->access, &request->principal, request->route->need, route_kind(request->route),
                       request->id, error) ||
        !headers_read(request, exchange->query, error) ||
        !fields_read_query(request->route->query, exchange->query, &request->query, error))
        return false;
    if (!(request->route->flags & ROUTE_QUICK))
        request->holding.account = account_of(request);
    if (request->route->flags & ROUTE_TAKES_FILE)
        exchange->form = form_open(request);
    return body_begin(request, error);
}

static enum MHD_Result send_response(const Server *server, const Request *request)
{
    static const char *const headers[][2] = {
        {"Cache-Control", "private, no-cache"},
        {"Content-Security-Policy", "default-src 'self'; img-src 'self' blob:; object-src 'none'; base-uri 'none'; "
                                    "form-action 'none'; frame-ancestors 'none'"},
        {"Cross-Origin-Opener-Policy", "same-origin"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"X-Frame-Options", "DENY"},
        {"Referrer-Policy", "no-referrer"},
        {"X-Content-Type-Options", "nosniff"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
        MHD_add_response_header(request->response, headers[i][0], headers[i][1]);
    if (server->tls->strict_transport)
        MHD_add_response_header(request->response, "Strict-Transport-Security", server->tls->strict_transport);
    /* A client that does not read its answer is no better than an idle one. */
    if (request->principal.role && !request->is_held)
        connections_note(request->connection, CONNECTION_KNOWN);
    if (connections_are_crowded())
        MHD_add_response_header(request->response, MHD_HTTP_HEADER_CONNECTION, "close");
    return MHD_queue_response(request->connection, request->status, request->response);
}

static enum MHD_Result begin(const Server *server, Exchange *exchange, const char *method, const char *path)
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
    bool is_unwelcome = request->principal.role < ROLE_MEMBER || error->code == PROBLEM_TOO_LARGE;
    bool answers_now = header_of(request, MHD_HTTP_HEADER_EXPECT) ||
                       (is_unwelcome && body_announced_size(request) > DRAINED_BYTES);
    return answers_now ? send_response(server, request) : MHD_YES;
}

static enum MHD_Result receive(Exchange *exchange, const char *data, size_t size)
{
    Request *request = &exchange->request;
    g_autoptr(GError) error = NULL;
    exchange->received += size;
    /* No answer can be sent in the middle of a body, so one that never ends is cut off. */
    if (request->response)
        return exchange->received <=
               MAX(DRAINED_BYTES, request->principal.role < ROLE_VIEWER ? 0 : 2 * body_limit(request));
    if (request->principal.role)
        connections_note(request->connection, CONNECTION_KNOWN);
    if (!body_take(request, exchange->form, data, size, exchange->received, &error))
        reply_problem(request, error);
    return MHD_YES;
}

static void handle(Request *request)
{
    g_autoptr(GError) error = NULL;
    /* The token may have been revoked while the request waited or its body came in. */
    bool may_be_stale =
        request->principal.role && (request->wait_until > 0 || monotonic_seconds() > request->began + 0.05);
    request->wait_until = 0;
    if (request->route->flags & ROUTE_RESULTS)
        control_settle(&request->services->job_service, &request->id, 1);
    if ((!may_be_stale || access_recheck(request->services->access, &request->principal, &error)) &&
        body_prepare(request, &error) && request->route->handle(request, &error) &&
        (request->response || request_hold(request, &error)))
        return;
    if (g_error_matches(error, PROBLEM, PROBLEM_DISK_FULL) && !request->route->body)
        cost_retry_in_memory();
    /* Then the door knows the cause. */
    if (!cost_go_on(NULL))
        return;
    if (!error)
        (void)fail(&error, PROBLEM_INTERNAL, "the answer could not be made");
    if (error->code >= PROBLEM_INTERNAL)
        log_line("%s %s: %s", request->route->method, request->route->path, error->message);
    reply_problem(request, error);
}

static void run_work(void *argument)
{
    Request *request = &((Exchange *)argument)->request;
    reply_discard(request);
    handle(request);
    body_put_away(request);
}

static bool is_awaited(void *exchange) { return !connection_is_closed(((Exchange *)exchange)->request.connection); }

static void end_work(void *argument, const GError *failure)
{
    Exchange *exchange = argument;
    Request *request = &exchange->request;
    struct MHD_Connection *connection = request->connection;
    if (failure) {
        reply_discard(request);
        reply_problem(request, failure);
    }
    /* The response has a descriptor of its own for what it sends. */
    g_clear_pointer(&request->spill, fclose);
    g_clear_pointer(&request->upload, fclose);
    holding_set(&request->holding, request->answer);
    exchange->is_handled = true;
    MHD_resume_connection(connection);
}

static enum MHD_Result send_to_door(Exchange *exchange)
{
    Request *request = &exchange->request;
    Errand errand = {request->route->flags & ROUTE_CONTROL ? WORK_CONTROL : WORK_COSTLY,
                     &request->holding,
                     run_work,
                     is_awaited,
                     end_work,
                     exchange};
    g_autoptr(GError) error = NULL;
    MHD_suspend_connection(request->connection);
    if (!door_add(scheduler_door(request->services->job_service.scheduler), errand, &error))
        end_work(exchange, error);
    return MHD_YES;
}

static void refuse_while_stopping(Request *request)
{
    g_autoptr(GError) error = g_error_new(PROBLEM, PROBLEM_UNAVAILABLE, "the server is shutting down");
    reply_problem(request, error);
}

static int64_t awaited_by(const Request *request)
{
    return route_kind(request->route) == RECORD_JOB ? request->id : ANY_JOB;
}

static bool refuse_more(Payer *payer, GError **error)
{
    (void)payer;
    return fail(error, PROBLEM_LATER, "it is too much for an HTTP thread");
}

/* False if it has turned out to be costly work, as for a very large record. */
static bool handle_quickly(Request *request)
{
    Payer payer = {refuse_more, .covered.memory = QUICK_WORK_BYTES, .slice_ends = INFINITY};
    cost_set_payer(request->principal.role ? &payer : NULL);
    handle(request);
    cost_set_payer(NULL);
    bool is_costly = payer.failure || (request->answer.memory > QUICK_ANSWER_BYTES && request->principal.role);
    g_clear_error(&payer.failure);
    return !is_costly;
}

/* The answer, or else the wait that the handler has asked for. */
static enum MHD_Result conclude(const Server *server, Exchange *exchange)
{
    Request *request = &exchange->request;
    exchange->is_handled = false;
    if (!request->response && parking_park(server->services->parking, request->connection, awaited_by(request),
                                           exchange->ticket, request->wait_until))
        return MHD_YES;
    if (!request->response)
        refuse_while_stopping(request);
    return send_response(server, request);
}

static enum MHD_Result dispatch(const Server *server, Exchange *exchange)
{
    Request *request = &exchange->request;
    if (exchange->is_handled || request->response)
        return conclude(server, exchange);
    g_autoptr(GError) error = NULL;
    if (exchange->form && !form_finish(exchange->form, exchange->query, &error)) {
        reply_problem(request, error);
        return send_response(server, request);
    }
    if (request->principal.role)
        connections_note(request->connection, CONNECTION_SERVED);
    if (request->route->flags & ROUTE_QUICK)
        exchange->ticket = parking_ticket(server->services->parking, awaited_by(request));
    if (!request->holding.account && handle_quickly(request))
        return conclude(server, exchange);
    reply_discard(request);
    request->holding.account = account_of(request);
    return send_to_door(exchange);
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
        exchange->request = (Request){server->services, connection, .body = g_byte_array_new(),
                                      .began = monotonic_seconds(), .path = g_strdup(path)};
        g_strlcpy(exchange->method, method, sizeof exchange->method);
        exchange->query = json_object();
        return begin(server, exchange, method, path);
    }
    size_t taken = *size;
    *size = 0;
    return taken ? receive(exchange, data, taken) : dispatch(server, exchange);
}

/* Without the query, where a user might have put a secret. */
static void account_for(const Exchange *exchange)
{
    const Request *request = &exchange->request;
    const Principal *who = &request->principal;
    double seconds = monotonic_seconds() - request->began;
    metrics_count_request(request->status, seconds);
    const char *path =
        request->route || request->status < MHD_HTTP_BAD_REQUEST ? request->path : "(an unknown path)";
    log_line("%s %.200s %u %.1f ms %s", exchange->method, path, request->status, 1e3 * seconds,
             who->role == ROLE_SHARE ? "(a share link)"
             : who->role             ? who->user
                                     : "-");
}

static void on_end(void *argument, struct MHD_Connection *connection, void **state,
                   enum MHD_RequestTerminationCode how)
{
    (void)how;
    Exchange *exchange = g_steal_pointer(state);
    if (!exchange)
        return;
    Request *request = &exchange->request;
    atomic_load(&exchange->is_handled);
    account_for(exchange);
    if (request->is_held) {
        request_let_go(request);
        connections_note(connection, CONNECTION_KNOWN);
    }
    reply_discard(request);
    g_clear_pointer(&exchange->form, form_free);
    g_clear_pointer(&request->upload, fclose);
    if (request->holding.account)
        holding_set(&request->holding, (Claim){0});
    char *texts[] = {request->path, request->base_url, request->idempotency_key, request->known_tags};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_byte_array_unref(request->body);
    json_decref(exchange->query);
    g_free(exchange);
    ((Server *)argument)->requests--;
}

Server *server_start(int socket, const Services *services, const Tls *tls, GError **error)
{
    Server *server = g_new(Server, 1);
    *server = (Server){services, tls};
    const struct MHD_OptionItem secure[] = {{MHD_OPTION_HTTPS_MEM_CERT, 0, tls->certificate},
                                            {MHD_OPTION_HTTPS_MEM_KEY, 0, tls->key},
                                            {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
                                            {MHD_OPTION_END, 0, NULL}};
    server->daemon = MHD_start_daemon(
        MHD_USE_EPOLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME | (tls->key ? MHD_USE_TLS : 0), 0, NULL, NULL,
        on_call, server, MHD_OPTION_LISTEN_SOCKET, socket, MHD_OPTION_THREAD_POOL_SIZE, (unsigned)HTTP_THREADS,
        MHD_OPTION_CONNECTION_LIMIT, services->most_connections, MHD_OPTION_CONNECTION_MEMORY_LIMIT,
        (size_t)CONNECTION_BYTES, MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
        MHD_OPTION_NOTIFY_COMPLETED, on_end, server, MHD_OPTION_NOTIFY_CONNECTION, connections_notify, NULL,
        MHD_OPTION_ARRAY, tls->key ? secure : secure + G_N_ELEMENTS(secure) - 1, MHD_OPTION_END);
    if (server->daemon)
        return server;
    (void)fail(error, PROBLEM_INTERNAL,
               tls->key ? "cannot start with TLS: the certificate and key must be PEM files that belong together"
                        : "cannot start the HTTP server");
    g_free(server);
    return NULL;
}

void server_stop(Server *server)
{
    Door *door = scheduler_door(server->services->job_service.scheduler);
    door_await(door, WORK_CONTROL);
    door_await(door, WORK_COSTLY);
    /* Lets the last answers go out. libmicrohttpd would abort on a connection that is still suspended. */
    for (int waited = 0; server->requests && waited < 200; waited++)
        g_usleep(1000);
    MHD_stop_daemon(server->daemon);
    g_free(server);
}
