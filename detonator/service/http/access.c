#include "detonator/service/http/access.h"

#include <arpa/inet.h>
#include <string.h>

#include "common/text.h"
#include "detonator/service/queue/tokens.h"
#include "detonator/settings/lab.h"

#define COOKIE "detonator_session"

/* A name other than localhost could be an attacker's, pointed at this computer after its page has loaded. */
static bool is_loopback_host(const char *host)
{
    char *name = xasprintf("%.*s", (int)(*host == '[' ? strcspn(host, "]") + 1 : strcspn(host, ":")), host);
    const char *port = host + strnlen(host, strlen(name));
    struct in_addr address;
    bool ok = (text_fits_any(name, "localhost [::1]") ||
               (inet_pton(AF_INET, name, &address) == 1 && ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET)) &&
              (!*port || (*port == ':' && !port[1 + strspn(port + 1, "0123456789")]));

    free(name);
    return ok;
}

/* A browser sends no Origin for an image or a link, and Cuckoo's API deletes on GET, so Sec-Fetch-Site counts
 * too. */
static bool check_own_page(struct exchange *exchange, struct error *error)
{
    const char *origin = exchange_header(exchange, "Origin"),
               *site = exchange_header(exchange, "Sec-Fetch-Site");
    const char *host = exchange_header(exchange, "Host"),
               *after_scheme = origin ? strstr(origin, "://") : NULL;
    bool own_origin = !origin || (host && after_scheme && strcasecmp(after_scheme + 3, host) == 0);
    bool own_site =
        !site || exchange->route->access == ACCESS_PUBLIC || text_fits_any(site, "same-origin none");

    return (own_origin && own_site) || exchange_fail(exchange, MHD_HTTP_FORBIDDEN, error,
                                                     "a page of another site may not use this service");
}

static const char *secret_of(const struct exchange *exchange)
{
    const char *header = exchange_header(exchange, "Authorization");

    if (!header || (!text_fits(header, "Bearer *") && !text_fits(header, "Token *")))
        return NULL;
    header += strcspn(header, " ");
    return header + strspn(header, " ");
}

static const char *session_of(const struct exchange *exchange)
{
    return exchange->dialect == DIALECT_OWN
               ? MHD_lookup_connection_value(exchange->connection, MHD_COOKIE_KIND, COOKIE)
               : NULL;
}

static bool check_token(struct exchange *exchange, struct error *error)
{
    const char *secret = secret_of(exchange), *session = session_of(exchange);

    if (!secret && !session)
        return exchange_fail(exchange, MHD_HTTP_UNAUTHORIZED, error,
                             "this needs a token, as in Authorization: Bearer TOKEN");
    exchange->token = secret ? tokens_find(exchange->queue, secret, error)
                             : tokens_find_session(exchange->queue, session, error);
    if (!exchange->token)
        return !*error->message && exchange_fail(exchange, MHD_HTTP_UNAUTHORIZED, error,
                                                 secret ? "the token is wrong, or has been revoked"
                                                        : "the session has ended; sign in again");
    if (exchange->route->access == ACCESS_WRITE && json_flag(exchange->token, "read_only"))
        return exchange_fail(exchange, MHD_HTTP_FORBIDDEN, error, "the token %s is read-only",
                             exchange_who(exchange));
    return secret || check_own_page(exchange, error);
}

bool access_check(struct exchange *exchange, struct error *error)
{
    const char *host = exchange_header(exchange, "Host");

    if (!exchange->service->no_auth)
        return exchange->route->access == ACCESS_PUBLIC || check_token(exchange, error);
    exchange->token = wrapped("name", json_object_new_string("anonymous"));
    json_set_flag(exchange->token, "read_only", false);
    if (host && !is_loopback_host(host))
        return exchange_fail(exchange, MHD_HTTP_FORBIDDEN, error,
                             "with --no-auth, the service answers only to localhost and loopback addresses");
    return check_own_page(exchange, error);
}

bool access_describe(struct exchange *exchange, struct error *error)
{
    const struct service *service = exchange->service;
    json_object *session = json_object_get(exchange->token);
    struct error ignored;

    (void)error;
    json_set_flag(session, "signed_in", !service->no_auth);
    json_set_text(session, "version", DETONATOR_VERSION);
    json_set_text(session, "net", net_mode_name(net_mode_find(options_get(service->options, OPTION_NET))));
    json_set_flag(session, "allow_full", lab_check_allowed(service->options, NET_FULL, &ignored));
    json_set_int(session, "max_upload", service->max_upload);
    return reply_json(exchange, session);
}

static bool set_cookie(struct exchange *exchange, const char *value, int seconds)
{
    char *header = xasprintf(COOKIE "=%s; Max-Age=%d; Path=/api/v1; HttpOnly; SameSite=Strict%s", value,
                             seconds, exchange->service->key.length ? "; Secure" : "");

    reply_header(exchange, MHD_HTTP_HEADER_SET_COOKIE, header);
    free(header);
    return true;
}

bool access_sign_in(struct exchange *exchange, struct error *error)
{
    if (exchange->service->no_auth)
        return access_describe(exchange, error);
    if (!secret_of(exchange))
        return exchange_fail(exchange, MHD_HTTP_UNAUTHORIZED, error,
                             "a session begins with a token, not with another session");

    char *session = tokens_make_secret();
    bool ok = tokens_begin_session(exchange->queue, session, secret_of(exchange), error) &&
              access_describe(exchange, error) && set_cookie(exchange, session, SESSION_SECONDS);

    if (ok)
        exchange_log(exchange, "signed_in", 0, NULL);
    free(session);
    return ok;
}

bool access_sign_out(struct exchange *exchange, struct error *error)
{
    return (!session_of(exchange) || tokens_end_session(exchange->queue, session_of(exchange), error)) &&
           reply_json(exchange, json_object_new_object()) && set_cookie(exchange, "", 0);
}
