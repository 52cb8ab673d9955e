#include <errno.h>
#include <microhttpd.h>
#include <netdb.h>
#include <string.h>

#include "common/clock.h"
#include "common/text.h"
#include "detonator/service/http/listener.h"
#include "detonator/service/log.h"

#define MOST_PORT 65535

static struct addrinfo *resolve(const char *text)
{
    const char *colon = strrchr(text, ':'), *port = colon ? colon + 1 : "";
    bool bracketed = *text == '[' && colon && colon > text + 1 && colon[-1] == ']';
    struct addrinfo *found = NULL;

    if (!*port || port[strspn(port, "0123456789")] || strtol(port, NULL, 10) > MOST_PORT)
        return NULL;

    char *host = xasprintf("%.*s", (int)(colon - text) - 2 * bracketed, text + bracketed);
    struct addrinfo wanted = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};

    if (getaddrinfo(!*host                         ? "0.0.0.0"
                    : text_fits(host, "localhost") ? "127.0.0.1"
                                                   : host,
                    port, &wanted, &found) != 0)
        found = NULL;
    free(host);
    return found;
}

static bool is_loopback(const struct sockaddr *address)
{
    return address->sa_family == AF_INET
               ? ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET
               : IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
}

/* A name stays a name, since the certificate is for that. */
static char *make_url(const struct service *service, const char *listen)
{
    struct sockaddr_storage address;
    socklen_t length = sizeof address;
    char port[NI_MAXSERV] = "";
    bool everywhere = text_fits_any(listen, ":* 0.0.0.0:* [::]:*") && !text_fits(listen, "::1:*");

    if (getsockname(service->listener, (struct sockaddr *)&address, &length) == 0)
        getnameinfo((struct sockaddr *)&address, length, NULL, 0, port, sizeof port, NI_NUMERICSERV);
    listen = everywhere ? "localhost:" : listen;
    return xasprintf("http%s://%.*s:%s", service->key.length ? "s" : "", (int)(strrchr(listen, ':') - listen),
                     listen, port);
}

static enum MHD_Result refuse_all(void *context, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *bytes, size_t *length,
                                  void **state)
{
    (void)context, (void)connection, (void)path, (void)method, (void)version, (void)bytes, (void)state;
    *length = 0;
    return MHD_NO;
}

/* A server with no socket and no thread reads the two as the real one will. */
static bool check_certificate(const struct service *service, struct error *error)
{
    struct MHD_Daemon *probe = MHD_start_daemon(
        MHD_USE_TLS | MHD_USE_NO_LISTEN_SOCKET, 0, NULL, NULL, refuse_all, NULL, MHD_OPTION_HTTPS_MEM_CERT,
        service->certificate.data, MHD_OPTION_HTTPS_MEM_KEY, service->key.data, MHD_OPTION_END);

    if (!probe)
        return values_refuse(service->options, OPTION_TLS_KEY,
                             "the unencrypted key of tls-certificate, both in PEM", error);
    MHD_stop_daemon(probe);
    return true;
}

/* The jailed server of a service that was killed holds the port for a moment longer than its lock. */
static bool bind_patiently(int fd, const struct addrinfo *address)
{
    for (int64_t deadline = clock_steady() + SECOND; bind(fd, address->ai_addr, address->ai_addrlen) < 0;
         usleep(10000))
        if (errno != EADDRINUSE || clock_steady() > deadline)
            return false;
    return true;
}

static bool bind_to(struct service *service, const struct addrinfo *address, struct error *error)
{
    service->listener = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    return (service->listener >= 0 &&
            setsockopt(service->listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
            bind_patiently(service->listener, address) && listen(service->listener, SOMAXCONN) == 0) ||
           error_system(error, "cannot listen on %s", options_get(service->options, OPTION_LISTEN));
}

bool server_listen(struct service *service, struct error *error)
{
    const char *text = options_get(service->options, OPTION_LISTEN);
    struct addrinfo *address = resolve(text);

    if (!address)
        return values_refuse(service->options, OPTION_LISTEN,
                             "an address of this computer and a port, as in 127.0.0.1:8090", error);

    bool local = is_loopback(address->ai_addr);
    bool ok = (local || !service->no_auth ||
               values_refuse(service->options, OPTION_LISTEN,
                             "a loopback address, since --no-auth is for this computer only", error)) &&
              (!service->key.length || check_certificate(service, error)) && bind_to(service, address, error);

    if (ok)
        service->url = make_url(service, text);
    if (ok && !local && !service->key.length)
        LOG("warning",
            {"reason",
             TEXT("tokens and samples cross the network in the clear; set tls-certificate and tls-key")});
    freeaddrinfo(address);
    return ok;
}
