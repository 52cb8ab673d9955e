/* Posts the pending notifications of one webhook. Each has its own process, so a dead one delays no other. */
#include <curl/curl.h>
#include <openssl/hmac.h>
#include <string.h>

#include "detonator/service/log.h"
#include "detonator/service/queue/database/date.h"
#include "detonator/service/queue/outgoing.h"
#include "detonator/service/queue/workers.h"
#include "detonator/service/service.h"

#define ANSWER_SECONDS 10L
#define LONGEST_PAUSE (600 * SECOND)
#define DOUBLINGS 10

static struct curl_slist *make_headers(const char *secret, const char *body)
{
    unsigned char code[EVP_MAX_MD_SIZE];
    unsigned length = 0;
    struct buffer line = {0};

    HMAC(EVP_sha256(), secret, (int)strlen(secret), (const unsigned char *)body, strlen(body), code, &length);
    buffer_add_text(&line, "X-Detonator-Signature: sha256=");
    for (unsigned i = 0; i < length; i++)
        buffer_printf(&line, "%02x", code[i]);

    struct curl_slist *headers = curl_slist_append(NULL, buffer_text(&line));

    buffer_free(&line);
    return curl_slist_append(curl_slist_append(headers, "Content-Type: application/json"), "Expect:");
}

static size_t discard(const char *bytes, size_t size, size_t count, void *context)
{
    (void)bytes, (void)context;
    return size * count;
}

/* A redirection is not followed, since it leads to a URL that is not in the configuration. */
static bool post(const char *url, const char *secret, const char *body, struct error *error)
{
    CURL *curl = curl_easy_init();
    struct curl_slist *headers = make_headers(secret, body);
    long status = 0;

    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "Detonator/" DETONATOR_VERSION);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, ANSWER_SECONDS);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, discard);

    CURLcode result = curl_easy_perform(curl);

    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);
    if (result != CURLE_OK)
        return error_set(error, "%s", curl_easy_strerror(result));
    return status / 100 == 2 || error_set(error, "it answered with status %ld", status);
}

/* The log has the webhook's place in the configuration, since its URL may hold a secret. */
static bool deliver(const struct service *service, struct queue *queue, unsigned number,
                    json_object *delivery, struct error *error)
{
    const char *body = json_text(delivery, "body");
    int64_t attempts = json_int(delivery, "attempts");
    json_object *notice = json_parse_object(body, strlen(body));
    struct error cause = {0};
    bool sent = post(service->options->values[OPTION_WEBHOOK].items[number],
                     options_get(service->options, OPTION_WEBHOOK_SECRET), body, &cause);
    bool again = !sent && date_now() - json_int(delivery, "created") < DELIVERY_DAYS * DAY;

    LOG(sent    ? "webhook_sent"
        : again ? "webhook_failed"
                : "webhook_given_up",
        {"webhook", NUMBER(number + 1)}, {"task", NUMBER(json_int(json_member(notice, "task"), "id"))},
        {"reason", TEXT(cause.message)});
    json_object_put(notice);
    return queue_settle_delivery(
               queue, json_int(delivery, "id"),
               again ? date_now() + (attempts < DOUBLINGS ? SECOND << attempts : LONGEST_PAUSE) : 0, error) &&
           sent;
}

/* The last tasks of a draining service are still delivered, unless the webhook is failing. */
void webhook_sender_main(const struct service *service, struct queue *queue, unsigned number)
{
    const char *url = service->options->values[OPTION_WEBHOOK].items[number];
    struct error error = {0}, last = {0};
    uint32_t heard = 0;

    curl_global_init(CURL_GLOBAL_DEFAULT);
    for (;;) {
        bool ending = service->shared->phase == PHASE_ENDING;
        json_object *delivery =
            queue_lead(queue, "courier", url) ? queue_next_delivery(queue, url, &error) : NULL;
        bool sent = delivery && deliver(service, queue, number, delivery, &error);

        json_object_put(delivery);
        if (*error.message)
            log_trouble("error", &error, &last);
        if (!sent && ending)
            return;
        if (!sent)
            service_wait(service, &heard, SECOND);
    }
}
