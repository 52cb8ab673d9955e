#include "capture/internet/replies.h"

#include <string.h>

#include "capture/internet/apis.h"
#include "capture/internet/registry.h"
#include "common/embed.h"
#include "common/limits.h"
#include "common/stored/digest.h"
#include "common/text.h"

#define REVISION "7c41e9" /* as the files have it */
#define GZIP_TIME_AT 4

extern const struct embedded stand_in_program, stand_in_shell, stand_in_python, stand_in_perl, stand_in_page,
    stand_in_tar, stand_in_tgz, stand_in_zip;

enum subject {
    HOST,
    NAME, /* the last part of the path */
    PATH, /* with the query */
    METHOD,
    ACCEPT,
    SUBJECTS
};

/* The first row that fits is taken. Each has a file, or else a text. */
static const struct stand_in {
    enum subject subject;
    const char *patterns; /* separated by spaces */
    const char *type;
    const struct embedded *file;
    const char *text;
} stand_ins[] = {
    {HOST, "ip-api.com ipapi.co ipwho.is httpbin.org api.myip.com", "application/json", NULL,
     "{\"ip\":\"" INTERNET_OWN_ADDRESS "\",\"query\":\"" INTERNET_OWN_ADDRESS
     "\",\"origin\":\"" INTERNET_OWN_ADDRESS "\",\"country\":\"US\"}\n"},
    {HOST,
     "*ipify.org *icanhazip.com ifconfig.* *ident.me ipinfo.io ipecho.net checkip.* *whatismyip* "
     "myexternalip.com "
     "wtfismyip.com ip.sb api.ip.sb ip.* myip.* *ipaddress*",
     "text/plain", NULL, INTERNET_OWN_ADDRESS "\n"},
    {NAME, "ip myip my-ip whatismyip ip.php ip.txt getip checkip", "text/plain", NULL,
     INTERNET_OWN_ADDRESS "\n"},
    {NAME, "*.sh *.bash", "text/x-shellscript", &stand_in_shell, NULL},
    {NAME, "*.py", "text/x-python", &stand_in_python, NULL},
    {NAME, "*.pl", "text/x-perl", &stand_in_perl, NULL},
    {NAME, "*.ps1 *.psm1", "text/plain", NULL, "# revision 7c41e9\r\n"},
    {NAME, "*.bat *.cmd", "text/plain", NULL, "@rem revision 7c41e9\r\n"},
    {NAME, "*.vbs", "text/plain", NULL, "' revision 7c41e9\r\n"},
    {NAME, "*.hta", "application/hta", &stand_in_page, NULL},
    {NAME, "*.tar", "application/x-tar", &stand_in_tar, NULL},
    {NAME, "*.tgz *.gz", "application/gzip", &stand_in_tgz, NULL},
    {NAME, "*.zip", "application/zip", &stand_in_zip, NULL},
    {NAME, "*.json", "application/json", NULL, "{\"status\": \"ok\"}\n"},
    {ACCEPT, "*json*", "application/json", NULL, "{\"status\": \"ok\"}\n"},
    {PATH, "/api/* /v1/* /v2/*", "application/json", NULL, "{\"status\": \"ok\"}\n"},
    {METHOD, "POST PUT PATCH DELETE", "text/plain", NULL, "OK: accepted\n"},
    {NAME, "*.txt *.conf *.cfg *.ini *.list *.log *.pub *.css *.js", "text/plain", NULL,
     "# revision 7c41e9\n"},
    {NAME, "*.htm *.html *.php *.asp *.aspx *.jsp *.cgi *.xml *.ico", "text/html", &stand_in_page, NULL},
    {PATH, "*/ */?*", "text/html", &stand_in_page, NULL},
    {NAME, "sh install* setup* init* update* upgrade* cron* ldr* loader* *script* run start",
     "text/x-shellscript", &stand_in_shell, NULL},
    {PATH, "/raw/* /raw.php* */raw", "text/plain", &stand_in_shell, NULL},
    {NAME, "*.*", "application/octet-stream", &stand_in_program, NULL},
    {ACCEPT, "*text/html*", "text/html", &stand_in_page, NULL},
    {PATH, "*?*", "text/plain", NULL, "OK: accepted\n"},
    {PATH, "*", "application/octet-stream", &stand_in_program, NULL},
};

static const struct stand_in *find_stand_in(const struct wish *wish)
{
    const char *path = wish->resource.path;
    char *plain_path = xasprintf("%.*s", (int)strcspn(path, "?"), path);
    const char *const subjects[SUBJECTS] = {wish->resource.host, basename(plain_path), path,
                                            wish->resource.method, wish->accept};
    const struct stand_in *stand_in = stand_ins;

    while (!text_fits_any(subjects[stand_in->subject], stand_in->patterns))
        stand_in++;
    free(plain_path);
    return stand_in;
}

/* Gives each URL bytes of its own, so that a file can be traced to its download wherever it is copied. */
static void mark(struct buffer *body, const struct stand_in *stand_in, const struct resource *resource)
{
    char *url = xasprintf("%s%s", resource->host, resource->path);
    struct digest digest = digest_of_text(url);
    uint8_t *revision = memmem(body->data, body->length, REVISION, strlen(REVISION));

    if (stand_in->file == &stand_in_tgz) {
        memcpy(body->data + GZIP_TIME_AT, &(uint32_t){(uint32_t)strtoul(digest.hex + 56, NULL, 16) / 4}, 4);
    } else if (stand_in->file == &stand_in_zip) {
        body->data[body->length - 2] = strlen(REVISION); /* the length of its comment */
        buffer_add(body, digest.hex, strlen(REVISION));
    } else if (stand_in->file == &stand_in_program || stand_in->file == &stand_in_tar) {
        buffer_add(body, digest.hex, strlen(REVISION));
    } else if (revision) {
        memcpy(revision, digest.hex, strlen(REVISION));
    }
    free(url);
}

static void make_up(struct internet *internet, const struct wish *wish, const struct stand_in *stand_in,
                    struct reply *reply)
{
    if (registry_answer(internet, wish, reply) || apis_answer(internet, wish, reply))
        return;
    buffer_add(&reply->body, stand_in->file ? (const char *)stand_in->file->data : stand_in->text,
               stand_in->file ? stand_in->file->size : strlen(stand_in->text));
    if (internet->journal.made_up < LIMIT_MARKED_STAND_INS)
        mark(&reply->body, stand_in, &wish->resource);
    journal_note_made_up(&internet->journal, buffer_cursor(&reply->body));
    if (stand_in->file == &stand_in_tar || stand_in->file == &stand_in_tgz || stand_in->file == &stand_in_zip)
        journal_note_made_up(&internet->journal, (struct cursor){stand_in_shell.data, stand_in_shell.size});
}

/* Returns whether a rule gave the body. `body_actions` are those that may. */
static bool follow_rules(struct internet *internet, const struct wish *wish, const char *body_actions,
                         struct reply *reply)
{
    size_t body_place = 0, status_place = 0, next = 0;
    json_object *body = script_find(internet->rules, &wish->resource, body_actions, &body_place);
    json_object *status = script_find(internet->rules, &wish->resource, "status", &status_place);
    json_object *used = json_object_new_array();

    /* A status and a body go together only under one pattern. Otherwise the earlier rule stands alone. */
    if (status && body && !script_share_sequence(status, body))
        *(status_place < body_place ? &body : &status) = NULL;
    if (status)
        reply->status = (int)strtol(json_text(json_append(used, json_object_get(status)), "value"), NULL, 10);
    if (body)
        script_add_body(json_append(used, json_object_get(body)), internet->bodies, &reply->body);
    for (json_object *rule; (rule = script_find(internet->rules, &wish->resource, "header", &next));) {
        char *header = text_unescaped(json_text(json_append(used, json_object_get(rule)), "value"));

        strings_add(&reply->headers, "%s", header);
        free(header);
    }
    if (!wish->is_glance)
        script_advance(internet->rules, &wish->resource, used);
    json_object_put(used);
    return body != NULL;
}

static bool follow_replay(struct internet *internet, const struct resource *resource, struct reply *reply)
{
    const struct recorded_exchange *recorded =
        text_is(resource->scheme, "ftp")
            ? NULL
            : replay_exchange(&internet->replay, resource->method, resource->host, resource->port,
                              resource->path, resource->body);

    if (!recorded)
        return false;
    reply->status = recorded->status;
    reply->frames = &recorded->frames;
    buffer_add(&reply->body, buffer_text(&recorded->body), recorded->body.length);
    for (size_t i = 0; i < recorded->headers.count; i++)
        strings_add(&reply->headers, "%s", recorded->headers.items[i]);
    return true;
}

struct reply reply_choose(struct internet *internet, const struct wish *wish)
{
    const struct stand_in *stand_in = find_stand_in(wish);
    struct reply reply = {.type = stand_in->type};
    bool has_body = follow_rules(internet, wish, ACTIONS_WITH_BODY, &reply) ||
                    (!reply.status && follow_replay(internet, &wish->resource, &reply));

    reply.status = reply.status ?: 200;
    if (!has_body && reply.status < 300 && reply.status != 204)
        make_up(internet, wish, stand_in, &reply);
    return reply;
}

struct reply reply_choose_upgrade(struct internet *internet, const struct wish *wish)
{
    struct reply reply = {.type = "text/plain"};

    follow_rules(internet, wish, "", &reply);
    if (!reply.status)
        follow_replay(internet, &wish->resource, &reply);
    reply.status = reply.status ?: 101;
    return reply;
}

void reply_free(struct reply *reply)
{
    strings_free(&reply->headers);
    buffer_free(&reply->body);
}
