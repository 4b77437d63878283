#include "cli/client.h"

#include <errno.h>
#include <string.h>

#include "cli/display.h"
#include "cli/interrupt.h"
#include "protocol/terms.h"
#include "support/json_out.h"

enum { HTTP_OK = 200, HTTP_NO_CONTENT = 204 };

enum { CONNECT_SECONDS = 15 };

typedef struct curl_slist Headers;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Headers, curl_slist_free_all)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(curl_mime, curl_mime_free)

typedef struct {
    CURL *curl;
    GString *text;
    FILE *file; /* takes the body in its place, unless that is a refusal */
    int file_failure;
    char failure[CURL_ERROR_SIZE];
} Answer;

Client *client_new(const GOptionEntry *entries)
{
    Client *client = g_new0(Client, 1);
    client->options = options_new(entries);
    client->notices = notices_new();
    return client;
}

void client_free(Client *client)
{
    options_free(client->options);
    notices_free(client->notices);
    target_clear(&client->target);
    curl_easy_cleanup(client->curl);
    g_free(client);
}

bool client_parse(Client *client, int *argc, char ***argv, const char *arguments, const char *summary)
{
    options_add_entries(client->options, (GOptionEntry[]){JSON_OPTION(&client->wants_json), {0}});
    target_add_options(client->options);
    return options_parse(client->options, argc, argv, arguments, summary);
}

static long status_of(CURL *curl)
{
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

static size_t receive(char *data, size_t one, size_t size, void *argument)
{
    Answer *answer = argument;
    if (!answer->file || status_of(answer->curl) != HTTP_OK)
        return g_string_append_len(answer->text, data, (gssize)size)->len <= MAX_JSON_BYTES ? size : 0;
    size_t written = fwrite(data, one, size, answer->file);
    answer->file_failure = written < size ? errno : 0;
    return written;
}

static int should_abort(void *unused, curl_off_t to_get, curl_off_t got, curl_off_t to_send, curl_off_t sent)
{
    (void)unused, (void)to_get, (void)got, (void)to_send, (void)sent;
    return was_interrupted();
}

static char *url_of(const Target *target, const char *path, const json_t *query)
{
    GString *url = g_string_new(target->url);
    g_string_append_printf(url, API "%s", path);
    const char *name;
    json_t *text;
    json_object_foreach ((json_t *)query, name, text) {
        g_string_append_printf(url, "%c%s=", strchr(url->str, '?') ? '&' : '?', name);
        g_string_append_uri_escaped(url, json_string_value(text), NULL, false);
    }
    return g_string_free(url, false);
}

/* Redirects are not followed, so the token goes nowhere else. */
static bool prepare(Client *client, const char *path, const json_t *query, GError **error)
{
    Target *target = &client->target;
    if ((!target->url && !target->folder && !target_choose(target, client->options, error)) ||
        !target_refresh(target, error))
        return false;
    CURL *curl = client->curl = client->curl ? client->curl : curl_easy_init();
    if (!curl)
        return fail(error, PROBLEM_INTERNAL, "libcurl cannot start");
    g_autofree char *url = url_of(target, path, query);
    curl_easy_reset(curl);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "dynpg/" PACKAGE_VERSION);
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, target->token);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, client->timeout);
    curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, should_abort);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    if (target->ca_file)
        curl_easy_setopt(curl, CURLOPT_CAINFO, target->ca_file);
    if (target_is_on_this_machine(target))
        curl_easy_setopt(curl, CURLOPT_NOPROXY, "*");
    else
        curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "gzip");
    /* A local daemon's certificate is for its public name. Its lock has already shown that the port is its own. */
    if (target->folder) {
        curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, 0L);
        curl_easy_setopt(curl, CURLOPT_SSL_VERIFYHOST, 0L);
    }
    return true;
}

static bool explain_failure(const Client *client, CURLcode code, const Answer *answer, GError **error)
{
    errno = answer->file_failure;
    if (errno)
        return fail_io(error, "write the file");
    return fail(error, PROBLEM_UNAVAILABLE, "cannot reach %s: %s%s", client->target.url,
                answer->failure[0] ? answer->failure : curl_easy_strerror(code),
                code == CURLE_PEER_FAILED_VERIFICATION && !client->target.ca_file
                    ? "; for a private CA, give --ca-file"
                    : "");
}

static bool explain_refusal(const Client *client, long status, const json_t *problem, GError **error)
{
    const char *detail = json_text_at(problem, "detail"), *url = client->target.url;
    if (!detail)
        return fail(error, status > PROBLEM_INTERNAL ? PROBLEM_UNAVAILABLE : PROBLEM_INTERNAL,
                    "%s answers with status %ld, and not as dynpg does; check the URL", url, status);
    if (status == PROBLEM_UNAUTHORISED)
        return fail(error, PROBLEM_UNAUTHORISED, "%s refuses the token: %s", url, detail);
    return fail(error, (int)status, "%s", detail);
}

/* The answer's document; an empty object if it has none, or if it went to the file. */
static json_t *perform(Client *client, FILE *file, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    Answer answer = {client->curl, text, file};
    curl_easy_setopt(client->curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(client->curl, CURLOPT_WRITEDATA, &answer);
    curl_easy_setopt(client->curl, CURLOPT_ERRORBUFFER, answer.failure);
    CURLcode code = curl_easy_perform(client->curl);
    curl_easy_setopt(client->curl, CURLOPT_ERRORBUFFER, NULL);
    long status = status_of(client->curl);
    g_autoptr(json_t) document = status == HTTP_NO_CONTENT || (file && status == HTTP_OK)
                                     ? json_object()
                                     : json_parse_object(text->str, text->len, NULL);
    if (code == CURLE_OK && status / 100 == 2 && document)
        return g_steal_pointer(&document);
    if (code == CURLE_OK)
        explain_refusal(client, status, document, error);
    else
        explain_failure(client, code, &answer, error);
    return NULL;
}

json_t *client_get(Client *client, const char *path, const json_t *query, GError **error)
{
    return prepare(client, path, query, error) ? perform(client, NULL, error) : NULL;
}

bool client_download(Client *client, const char *path, const json_t *query, FILE *file, GError **error)
{
    g_autoptr(json_t) nothing = prepare(client, path, query, error) ? perform(client, file, error) : NULL;
    return nothing;
}

static json_t *perform_with(Client *client, const char *method, const json_t *body, GError **error)
{
    g_autofree char *text = body ? json_to_text(body) : g_strdup("");
    g_autoptr(Headers) headers = curl_slist_append(NULL, "Content-Type: application/json");
    curl_easy_setopt(client->curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(client->curl, CURLOPT_POSTFIELDS, text);
    curl_easy_setopt(client->curl, CURLOPT_CUSTOMREQUEST, method);
    return perform(client, NULL, error);
}

json_t *client_send(Client *client, const char *method, const char *path, const json_t *body, GError **error)
{
    return prepare(client, path, NULL, error) ? perform_with(client, method, body, error) : NULL;
}

json_t *client_post(Client *client, const char *path, const json_t *query, const json_t *body, GError **error)
{
    return prepare(client, path, query, error) ? perform_with(client, "POST", body, error) : NULL;
}

static size_t read_file(char *buffer, size_t one, size_t size, void *file)
{
    size_t count = fread(buffer, one, size, file);
    return ferror(file) ? CURL_READFUNC_ABORT : count;
}

json_t *client_upload(Client *client, const char *path, FILE *file, const char *name, const json_t *texts,
                      GError **error)
{
    if (!prepare(client, path, NULL, error))
        return NULL;
    g_autoptr(curl_mime) form = curl_mime_init(client->curl);
    const char *key;
    json_t *text;
    json_object_foreach ((json_t *)texts, key, text) {
        curl_mimepart *field = curl_mime_addpart(form);
        curl_mime_name(field, key);
        curl_mime_data(field, json_string_value(text), CURL_ZERO_TERMINATED);
    }
    curl_mimepart *part = curl_mime_addpart(form);
    curl_mime_name(part, "file");
    curl_mime_filename(part, name);
    /* Without a size, as a pipe has none. */
    curl_mime_data_cb(part, -1, read_file, NULL, NULL, file);
    curl_easy_setopt(client->curl, CURLOPT_MIMEPOST, form);
    json_t *made = perform(client, NULL, error);
    if (!made && ferror(file)) {
        g_clear_error(error);
        (void)fail(error, PROBLEM_INTERNAL, "cannot read %s", name ? name : "standard input");
    }
    return made;
}
