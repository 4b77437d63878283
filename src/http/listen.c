#include "http/listen.h"

#include <netdb.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct addrinfo AddressInfo;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AddressInfo, freeaddrinfo)

static void describe(Endpoint *endpoint)
{
    struct sockaddr_storage bound;
    socklen_t size = sizeof bound;
    char host[64] = "", port[8] = "";
    getsockname(endpoint->socket, (struct sockaddr *)&bound, &size);
    getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    endpoint->is_loopback = g_str_has_prefix(host, "127.") || strcmp(host, "::1") == 0;
    bool is_any = strcmp(host, "0.0.0.0") == 0 || strcmp(host, "::") == 0;
    g_snprintf(endpoint->address, sizeof endpoint->address, !is_any && strchr(host, ':') ? "[%s]:%s" : "%s:%s",
               is_any ? "localhost" : host, port);
}

bool endpoint_open(const char *where, Endpoint *endpoint, GError **error)
{
    const char *colon = strrchr(where, ':');
    if (!colon || colon == where || !g_ascii_string_to_unsigned(colon + 1, 10, 0, 65535, NULL, NULL))
        return invalid(error, "cannot listen on %s: write HOST:PORT, such as 127.0.0.1:8642", where);
    size_t bracket = where[0] == '[' && colon[-1] == ']';
    g_autofree char *host = g_strndup(where + bracket, (size_t)(colon - where) - 2 * bracket);
    g_autoptr(AddressInfo) found = NULL;
    int failure = getaddrinfo(host, colon + 1,
                              &(AddressInfo){.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV}, &found);
    if (failure)
        return invalid(error, "cannot listen on %s: %s", where, gai_strerror(failure));

    g_autofree char *doing = g_strconcat("listen on ", where, NULL);
    endpoint->socket = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (endpoint->socket < 0)
        return fail_io(error, doing);
    if (setsockopt(endpoint->socket, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(endpoint->socket, found->ai_addr, found->ai_addrlen) != 0 ||
        listen(endpoint->socket, SOMAXCONN) != 0) {
        fail_io(error, doing);
        close(endpoint->socket);
        return false;
    }
    describe(endpoint);
    return true;
}
