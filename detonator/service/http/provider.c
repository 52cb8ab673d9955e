#include "detonator/service/http/provider.h"

#include <curl/curl.h>
#include <openssl/evp.h>
#include <string.h>
#include <time.h>

#include "common/limits.h"
#include "common/text.h"
#include "detonator/service/service.h"

#define ANSWER_SECONDS 5L
#define SKEW_SECONDS 120

struct question {
    const char *url;
    const char *form, *user, *password, *bearer; /* each may be NULL */
};

void provider_add_parameter(struct buffer *query, const char *name, const char *value)
{
    char *escaped = curl_easy_escape(NULL, value, 0);

    buffer_printf(query, "&%s=%s", name, escaped);
    curl_free(escaped);
}

static size_t collect(const char *bytes, size_t size, size_t count, void *context)
{
    struct buffer *answer = context;

    buffer_add(answer, bytes, size * count);
    return answer->length <= LIMIT_PROVIDER_BYTES ? size * count : 0;
}

static json_object *ask(struct question question, struct error *error)
{
    CURL *curl = curl_easy_init();
    struct buffer text = {0};
    long status = 0;

    curl_easy_setopt(curl, CURLOPT_URL, question.url);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "Detonator/" DETONATOR_VERSION);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, ANSWER_SECONDS);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &text);
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, question.bearer ? CURLAUTH_BEARER : CURLAUTH_BASIC);
    curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, question.bearer);
    curl_easy_setopt(curl, CURLOPT_USERNAME, question.user);
    curl_easy_setopt(curl, CURLOPT_PASSWORD, question.password);
    if (question.form)
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, question.form);

    CURLcode result = curl_easy_perform(curl);
    json_object *answer = json_parse_object(text.data, text.length);

    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_cleanup(curl);
    buffer_free(&text);
    if (result == CURLE_OK && status == 200 && answer)
        return answer;
    if (result != CURLE_OK)
        error_set(error, "%s: %s", question.url, curl_easy_strerror(result));
    else
        error_set(error, "%s answered with status %ld: %s %s", question.url, status,
                  answer ? json_text(answer, "error") : "no JSON", json_text(answer, "error_description"));
    json_object_put(answer);
    return NULL;
}

static size_t length_of_issuer(const char *issuer)
{
    return strlen(issuer) - text_ends_with(issuer, "/");
}

static bool check_metadata(json_object *metadata, const char *issuer, struct error *error)
{
    const char *named = json_text(metadata, "issuer");

    if (length_of_issuer(named) != length_of_issuer(issuer) ||
        strncmp(named, issuer, length_of_issuer(issuer)) != 0)
        return error_set(error, "the provider calls itself %s, and oidc-issuer is %s", named, issuer);
    FOR_EACH_WORD (key, "authorization_endpoint", "token_endpoint")
        if (!service_trusts_url(json_text(metadata, key)))
            return error_set(error, "the provider's %s is no https URL", key);
    return true;
}

json_object *provider_discover(const struct options *options, struct error *error)
{
    const char *issuer = options_get(options, OPTION_OIDC_ISSUER);
    char *url = xasprintf("%.*s/.well-known/openid-configuration", (int)length_of_issuer(issuer), issuer);
    json_object *metadata = ask((struct question){.url = url}, error);

    free(url);
    if (metadata && check_metadata(metadata, issuer, error))
        return metadata;
    json_object_put(metadata);
    return NULL;
}

/* RFC 6749, 2.3.1: the secret goes in the header, encoded as in a form, unless the provider takes only the
 * form. */
static json_object *ask_for_tokens(const struct options *options, json_object *metadata,
                                   const struct grant *grant, struct error *error)
{
    const char *id = options_get(options, OPTION_OIDC_CLIENT_ID),
               *secret = options_get(options, OPTION_OIDC_CLIENT_SECRET);
    json_object *methods = json_member(metadata, "token_endpoint_auth_methods_supported");
    bool in_header = secret && (!methods || json_has_text(methods, "client_secret_basic"));
    char *user = in_header ? curl_easy_escape(NULL, id, 0) : NULL,
         *password = in_header ? curl_easy_escape(NULL, secret, 0) : NULL;
    struct buffer form = {0};

    buffer_add_text(&form, "grant_type=authorization_code");
    provider_add_parameter(&form, "code", grant->code);
    provider_add_parameter(&form, "code_verifier", grant->verifier);
    provider_add_parameter(&form, "redirect_uri", grant->redirect);
    if (!in_header)
        provider_add_parameter(&form, "client_id", id);
    if (!in_header && secret)
        provider_add_parameter(&form, "client_secret", secret);

    json_object *tokens = ask(
        (struct question){json_text(metadata, "token_endpoint"), buffer_text(&form), user, password, NULL},
        error);

    buffer_free(&form);
    curl_free(password);
    curl_free(user);
    return tokens;
}

/* OpenID Connect Core 3.1.3.7: a token that came straight from the provider, over TLS, needs no check of its
 * signature. */
static json_object *read_claims(const char *token)
{
    const char *payload = strchr(token, '.') ? strchr(token, '.') + 1 : "";
    int length = (int)strcspn(payload, ".");
    char *text = xasprintf("%.*s%.*s", length, payload, (4 - length % 4) % 4, "==="),
         *bytes = xcalloc(strlen(text) + 1, 1);

    for (char *mark = text; (mark = strpbrk(mark, "-_"));)
        *mark = *mark == '-' ? '+' : '/';
    EVP_DecodeBlock((unsigned char *)bytes, (unsigned char *)text, (int)strlen(text));

    json_object *claims = json_parse_object(bytes, strlen(bytes));

    free(bytes);
    free(text);
    return claims;
}

static bool check_claims(json_object *claims, const char *issuer, const char *client, const char *nonce,
                         struct error *error)
{
    const char *fault =
        !*json_text(claims, "sub")             ? "names nobody"
        : !json_text_is(claims, "iss", issuer) ? "is of another issuer"
        : !json_text_is(claims, "aud", client) && !json_has_text(json_member(claims, "aud"), client)
            ? "is for another client"
        : json_member(claims, "azp") && !json_text_is(claims, "azp", client) ? "was given to another client"
        : json_number(claims, "exp") + SKEW_SECONDS < (double)time(NULL)
            ? "has expired; compare the two computers' clocks"
        : !json_text_is(claims, "nonce", nonce) ? "is of another sign-in"
                                                : NULL;

    return !fault || error_set(error, "the provider's ID token %s", fault);
}

json_object *provider_find_groups(const struct options *options, json_object *claims)
{
    const char *name = options_get(options, OPTION_OIDC_GROUPS_CLAIM);
    struct strings steps = {0};

    strings_split(&steps, name, json_member(claims, name) ? "" : ".");
    for (size_t i = 0; i < steps.count; i++)
        claims = json_member(claims, steps.items[i]);
    strings_free(&steps);
    return claims;
}

/* Many providers leave all but the subject out of the ID token. */
static bool add_user_information(const struct options *options, json_object *claims, const char *url,
                                 const char *token, struct error *error)
{
    if (!service_trusts_url(url) || (provider_find_groups(options, claims) && json_member(claims, "email")))
        return true;

    json_object *more = ask((struct question){.url = url, .bearer = token}, error);

    if (json_text_is(more, "sub", json_text(claims, "sub"))) {
        json_object_object_foreach (more, key, value)
            if (!json_member(claims, key))
                json_set(claims, key, json_object_get(value));
    }

    bool ok = more || provider_find_groups(options, claims);

    json_object_put(more);
    return ok;
}

json_object *provider_redeem(const struct options *options, json_object *metadata, const struct grant *grant,
                             struct error *error)
{
    json_object *tokens = ask_for_tokens(options, metadata, grant, error),
                *claims = read_claims(json_text(tokens, "id_token"));
    bool ok = tokens &&
              check_claims(claims, json_text(metadata, "issuer"), options_get(options, OPTION_OIDC_CLIENT_ID),
                           grant->nonce, error) &&
              add_user_information(options, claims, json_text(metadata, "userinfo_endpoint"),
                                   json_text(tokens, "access_token"), error);

    json_object_put(tokens);
    if (ok)
        return claims;
    json_object_put(claims);
    return NULL;
}
