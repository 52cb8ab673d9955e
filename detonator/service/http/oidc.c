/*
 * A sign-in that is under way is one secret in a cookie. Its state, nonce and verifier derive from that, so
 * nothing is stored for a stranger, and any front end can finish what another began.
 */
#include "detonator/service/http/oidc.h"

#include <openssl/evp.h>
#include <openssl/sha.h>
#include <string.h>

#include "common/stored/digest.h"
#include "common/text.h"
#include "detonator/service/http/access.h"
#include "detonator/service/http/provider.h"
#include "detonator/service/log.h"
#include "detonator/service/queue/tokens.h"

#define LOGIN_SECONDS 900
#define CALLBACK "/api/v1/oidc/callback"

static struct digest derive(const char *secret, const char *purpose)
{
    char *both = xasprintf("%s %s", purpose, secret);
    struct digest digest = digest_of_text(both);

    free(both);
    return digest;
}

/* RFC 7636, 4.2 */
static void add_challenge(struct buffer *query, const char *verifier)
{
    unsigned char hash[SHA256_DIGEST_LENGTH];
    char text[2 * sizeof hash];

    SHA256((const unsigned char *)verifier, strlen(verifier), hash);
    EVP_EncodeBlock((unsigned char *)text, hash, sizeof hash);
    text[strcspn(text, "=")] = '\0';
    for (char *mark = text; (mark = strpbrk(mark, "+/"));)
        *mark = *mark == '+' ? '-' : '_';
    provider_add_parameter(query, "code_challenge", text);
    provider_add_parameter(query, "code_challenge_method", "S256");
}

static char *make_callback(const struct service *service)
{
    char *url = access_public_url(service), *callback = xasprintf("%s" CALLBACK, url);

    free(url);
    return callback;
}

static bool check_configured(struct exchange *exchange, struct error *error)
{
    return options_get(exchange->service->options, OPTION_OIDC_ISSUER) ||
           exchange_fail(exchange, MHD_HTTP_NOT_FOUND, error, "this service has no oidc-issuer");
}

/* The page has a sentence for each `problem`, so a link cannot put words on it. The log has the cause. */
static bool lead_to_page(struct exchange *exchange, const char *problem, const struct error *error)
{
    char *url = access_public_url(exchange->service);

    if (problem)
        LOG("sign_in_failed", {"from", TEXT(exchange->head[HEAD_ADDRESS])}, {"reason", TEXT(error->message)});
    reply_redirect(exchange, "%s/%s%s", url, problem ? "?problem=" : "", problem ? problem : "");
    free(url);
    return access_set_cookie(exchange, LOGIN_COOKIE, "", 0);
}

bool oidc_describe(struct exchange *exchange, struct error *error)
{
    char *url = access_public_url(exchange->service), *login = xasprintf("%s/api/v1/oidc/login", url);
    json_object *description = json_object_new_object();

    (void)error;
    json_set_text(description, "login",
                  options_get(exchange->service->options, OPTION_OIDC_ISSUER) ? login : NULL);
    free(login);
    free(url);
    return reply_json(exchange, description);
}

bool oidc_begin(struct exchange *exchange, struct error *error)
{
    const struct options *options = exchange->service->options;

    if (!check_configured(exchange, error))
        return false;

    json_object *metadata = provider_discover(options, error);

    if (!metadata)
        return lead_to_page(exchange, "provider", error);

    const char *endpoint = json_text(metadata, "authorization_endpoint");
    char *callback = make_callback(exchange->service);
    struct digest secret = digest_random();
    struct buffer query = {0};

    provider_add_parameter(&query, "client_id", options_get(options, OPTION_OIDC_CLIENT_ID));
    provider_add_parameter(&query, "redirect_uri", callback);
    /* Some providers name the groups only for this scope, and others refuse a scope that they do not have. */
    provider_add_parameter(&query, "scope",
                           json_has_text(json_member(metadata, "scopes_supported"), "groups")
                               ? "openid profile email groups"
                               : "openid profile email");
    provider_add_parameter(&query, "state", derive(secret.hex, "state").hex);
    provider_add_parameter(&query, "nonce", derive(secret.hex, "nonce").hex);
    add_challenge(&query, derive(secret.hex, "verifier").hex);
    reply_redirect(exchange, "%s%cresponse_type=code%s", endpoint, strchr(endpoint, '?') ? '&' : '?',
                   buffer_text(&query));
    buffer_free(&query);
    free(callback);
    json_object_put(metadata);
    return access_set_cookie(exchange, LOGIN_COOKIE, secret.hex, LOGIN_SECONDS);
}

/* The highest that any of the person's groups gives, or NULL. */
static const char *find_role(const struct options *options, json_object *claims)
{
    static const struct {
        enum option_id setting;
        const char *name;
    } roles[] = {{OPTION_OIDC_ADMINISTRATOR_GROUP, USER_ADMINISTRATOR},
                 {OPTION_OIDC_ANALYST_GROUP, USER_ANALYST},
                 {OPTION_OIDC_READ_ONLY_GROUP, USER_READ_ONLY}};
    json_object *groups = provider_find_groups(options, claims);

    for (size_t i = 0; i < COUNT_OF(roles); i++)
        for (char **group = options->values[roles[i].setting].items; group && *group; group++)
            if (**group && (json_has_text(groups, *group) || text_is(json_as_text(groups), *group)))
                return roles[i].name;
    return NULL;
}

/* People may be free to choose their user name or an address that is not theirs, so those get the subject
 * too. */
static json_object *describe_person(json_object *claims, const char *role)
{
    const char *email = json_text(claims, "email"), *user = json_text(claims, "preferred_username");
    bool is_own = strchr(email, '@') &&
                  !text_is(json_object_get_string(json_member(claims, "email_verified")), "false");
    char *name = is_own ? xasprintf("%.*s", LIMIT_LABEL_BYTES, email)
                        : xasprintf("%.100s (%.150s)",
                                    *user    ? user
                                    : *email ? email
                                             : "user",
                                    json_text(claims, "sub"));
    json_object *person = json_object_new_object();

    json_set_bytes(person, "name", name);
    json_set_flag(person, "read_only", text_is(role, USER_READ_ONLY));
    json_set_text(person, "role", role);
    free(name);
    return person;
}

static json_object *redeem(struct exchange *exchange, struct error *error)
{
    const char *secret = exchange->head[HEAD_LOGIN];
    struct digest verifier = derive(secret, "verifier"), nonce = derive(secret, "nonce");
    char *callback = make_callback(exchange->service);
    struct grant grant = {fields_text(exchange->fields, "code"), verifier.hex, nonce.hex, callback};
    json_object *metadata = provider_discover(exchange->service->options, error),
                *claims =
                    metadata ? provider_redeem(exchange->service->options, metadata, &grant, error) : NULL;

    json_object_put(metadata);
    free(callback);
    return claims;
}

static bool admit_person(struct exchange *exchange, json_object *claims, struct error *error)
{
    const struct options *options = exchange->service->options;
    const char *role = find_role(options, claims);

    exchange->token = describe_person(claims, role);
    if (!role) {
        error_set(error, "%s has no role; the claim %s is %s", exchange_who(exchange),
                  options_get(options, OPTION_OIDC_GROUPS_CLAIM),
                  json_compact(provider_find_groups(options, claims)));
        return lead_to_page(exchange, "group", error);
    }

    char *session = tokens_make_secret();
    bool ok = tokens_begin_person(exchange->queue, session, exchange->token, error) &&
              lead_to_page(exchange, NULL, error) &&
              access_set_cookie(exchange, SESSION_COOKIE, session, SESSION_SECONDS);

    if (ok)
        exchange_log(exchange, "signed_in", 0, role);
    free(session);
    return ok;
}

bool oidc_finish(struct exchange *exchange, struct error *error)
{
    const char *secret = exchange->head[HEAD_LOGIN];

    if (!check_configured(exchange, error))
        return false;
    if (!secret || !*secret ||
        !text_is(fields_text(exchange->fields, "state"), derive(secret, "state").hex)) {
        error_set(error, "this browser began no such sign-in, or that has expired");
        return lead_to_page(exchange, "expired", error);
    }
    if (!fields_text(exchange->fields, "code")) {
        error_set(error, "the provider refused: %.100s %.300s", fields_text(exchange->fields, "error") ?: "",
                  fields_text(exchange->fields, "error-description") ?: "");
        return lead_to_page(exchange, "refused", error);
    }

    json_object *claims = redeem(exchange, error);
    bool ok = claims ? admit_person(exchange, claims, error) : lead_to_page(exchange, "provider", error);

    json_object_put(claims);
    return ok;
}
