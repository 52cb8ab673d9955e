#include "detonator/service/http/access.h"

#include <arpa/inet.h>
#include <string.h>

#include "common/text.h"
#include "detonator/service/queue/tokens.h"
#include "detonator/settings/lab.h"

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
    const char *origin = exchange->head[HEAD_ORIGIN], *site = exchange->head[HEAD_FETCH_SITE];
    const char *host = exchange->head[HEAD_HOST], *after_scheme = origin ? strstr(origin, "://") : NULL;
    bool own_origin = !origin || (host && after_scheme && strcasecmp(after_scheme + 3, host) == 0);
    bool own_site =
        !site || exchange->route->access == ACCESS_PUBLIC || text_fits_any(site, "same-origin none");

    return (own_origin && own_site) || exchange_fail(exchange, MHD_HTTP_FORBIDDEN, error,
                                                     "a page of another site may not use this service");
}

static const char *session_of(const struct exchange *exchange)
{
    return exchange->dialect == DIALECT_OWN ? exchange->head[HEAD_SESSION] : NULL;
}

bool access_check_administrator(struct exchange *exchange, struct error *error)
{
    return json_text_is(exchange->token, "role", USER_ADMINISTRATOR) ||
           exchange_fail(exchange, MHD_HTTP_FORBIDDEN, error,
                         "only an administrator may delete tasks, or apply and withdraw rules");
}

static bool check_token(struct exchange *exchange, struct error *error)
{
    const char *secret = exchange->head[HEAD_TOKEN], *session = session_of(exchange);

    if (!secret && !session)
        return exchange_fail(exchange, MHD_HTTP_UNAUTHORIZED, error,
                             "this needs a token, as in Authorization: Bearer TOKEN");
    exchange->token = secret ? tokens_find(exchange->queue, secret, error)
                             : tokens_find_session(exchange->queue, session, error);
    if (!exchange->token)
        return !*error->message && exchange_fail(exchange, MHD_HTTP_UNAUTHORIZED, error,
                                                 secret ? "the token is wrong, or has been revoked"
                                                        : "the session has ended; sign in again");
    if (exchange->route->access >= ACCESS_WRITE && json_flag(exchange->token, "read_only"))
        return exchange_fail(exchange, MHD_HTTP_FORBIDDEN, error, "%s%s is read-only",
                             secret ? "the token " : "", exchange_who(exchange));
    if (exchange->route->access == ACCESS_ADMIN && !access_check_administrator(exchange, error))
        return false;
    /* A browser adds a cookie or a password by itself, whichever page asks. */
    return text_is(exchange->head[HEAD_SCHEME], "Bearer") || check_own_page(exchange, error);
}

bool access_check(struct exchange *exchange, struct error *error)
{
    const char *host = exchange->head[HEAD_HOST];

    if (!exchange->service->no_auth)
        return exchange->route->access == ACCESS_PUBLIC || check_token(exchange, error);
    exchange->token = wrapped("name", json_object_new_string("anonymous"));
    json_set_flag(exchange->token, "read_only", false);
    json_set_text(exchange->token, "role", USER_ADMINISTRATOR);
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

char *access_public_url(const struct service *service)
{
    const char *url = options_get(service->options, OPTION_PUBLIC_URL) ?: service->url;

    return xasprintf("%.*s", (int)(strlen(url) - text_ends_with(url, "/")), url);
}

bool access_set_cookie(struct exchange *exchange, const char *name, const char *value, int seconds)
{
    char *url = access_public_url(exchange->service);
    /* The provider's page leads back to us, and a browser would leave a strict cookie out of that. */
    char *header = xasprintf("%s=%s; Max-Age=%d; Path=%s/api/v1; HttpOnly; SameSite=%s%s", name, value,
                             seconds, strchrnul(strstr(url, "://") + strlen("://"), '/'),
                             text_is(name, LOGIN_COOKIE) ? "Lax" : "Strict",
                             exchange->service->key.length || text_fits(url, "https:*") ? "; Secure" : "");

    reply_header(exchange, MHD_HTTP_HEADER_SET_COOKIE, header);
    free(header);
    free(url);
    return true;
}

bool access_sign_in(struct exchange *exchange, struct error *error)
{
    if (exchange->service->no_auth)
        return access_describe(exchange, error);
    if (!exchange->head[HEAD_TOKEN])
        return exchange_fail(exchange, MHD_HTTP_UNAUTHORIZED, error,
                             "a session begins with a token, not with another session");

    char *session = tokens_make_secret();
    bool ok = tokens_begin_session(exchange->queue, session, exchange->head[HEAD_TOKEN], error) &&
              access_describe(exchange, error) &&
              access_set_cookie(exchange, SESSION_COOKIE, session, SESSION_SECONDS);

    if (ok)
        exchange_log(exchange, "signed_in", 0, NULL);
    free(session);
    return ok;
}

bool access_sign_out(struct exchange *exchange, struct error *error)
{
    return (!session_of(exchange) || tokens_end_session(exchange->queue, session_of(exchange), error)) &&
           reply_json(exchange, json_object_new_object()) &&
           access_set_cookie(exchange, SESSION_COOKIE, "", 0);
}
