#include "support/team.h"

#include <curl/curl.h>

Secret secret_from(const Daemon *daemon, const char *token, const char *path, const char *body)
{
    g_autoptr(json_t) made = expect(daemon, 201, (Call){"POST", path, body, .token = token});
    return (Secret){(int)number_at(made, "id"), text_of("%s", text_at(made, "token")),
                    text_of("%s", text_at(made, "url"))};
}

Secret token_for(const Daemon *daemon, const char *user, const char *role)
{
    return secret_from(daemon, NULL, "/tokens", text_of("{'user': '%s', 'role': '%s'}", user, role));
}

const char *cookie_for(const Daemon *daemon, const char *token)
{
    g_autoptr(Reply) session = send_call(daemon, (Call){"POST", "/session", .token = token});
    g_autofree char *set = reply_header(session, "Set-Cookie");
    g_assert_nonnull(set);
    return text_of("Cookie: %.*s", (int)strcspn(set, ";"), set);
}

int create_as(const Daemon *daemon, const char *token, const char *path, const char *body)
{
    g_autoptr(json_t) made = expect(daemon, 201, (Call){"POST", path, body, .token = token});
    return (int)number_at(made, "id");
}

json_t *await_experiment(const Daemon *daemon, int experiment, const char *state)
{
    json_t *found = get(daemon, "/experiments/%d?wait=250", experiment);
    g_assert_cmpstr(text_at(found, "state"), ==, state);
    return found;
}

struct Listening {
    CURLM *transfers;
    CURL *curl;
    struct curl_slist *headers;
    GString *text;
};

static size_t collect(char *data, size_t size, size_t count, void *text)
{
    g_string_append_len(text, data, (gssize)(size * count));
    return size * count;
}

/* Until these words have come, if there are any, or the transfer is over. */
static void receive(Listening *listening, const char *words)
{
    int running;
    while (curl_multi_perform(listening->transfers, &running) == CURLM_OK && running &&
           !(words && strstr(listening->text->str, words)))
        curl_multi_wait(listening->transfers, NULL, 0, 100, NULL);
}

Listening *listening_start(const Daemon *daemon, const char *path, const char *header)
{
    Listening *listening = g_new(Listening, 1);
    *listening =
        (Listening){curl_multi_init(), curl_easy_init(), curl_slist_append(NULL, header), g_string_new("")};
    CURL *curl = listening->curl;
    curl_easy_setopt(curl, CURLOPT_URL, text_of("%s/api/v1%s", daemon->address, path));
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, listening->headers);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, 120L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, listening->text);
    curl_multi_add_handle(listening->transfers, curl);
    receive(listening, "event: ");
    return listening;
}

long listening_status(const Listening *listening)
{
    long status = 0;
    curl_easy_getinfo(listening->curl, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

const char *listening_await_end(Listening *listening)
{
    receive(listening, NULL);
    g_assert_cmpint(listening_status(listening), ==, 200);
    g_assert_cmpint(curl_multi_info_read(listening->transfers, &(int){0})->data.result, ==, CURLE_OK);
    return listening->text->str;
}

void listening_free(Listening *listening)
{
    curl_multi_remove_handle(listening->transfers, listening->curl);
    curl_easy_cleanup(listening->curl);
    curl_multi_cleanup(listening->transfers);
    curl_slist_free_all(listening->headers);
    g_string_free(listening->text, true);
    g_free(listening);
}
