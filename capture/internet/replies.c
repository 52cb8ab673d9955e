#include "capture/internet/replies.h"

#include <string.h>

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
    {NAME, "*.*", "application/octet-stream", &stand_in_program, NULL},
    {ACCEPT, "*text/html*", "text/html", &stand_in_page, NULL},
    {PATH, "*?*", "text/plain", NULL, "OK: accepted\n"},
    {PATH, "*", "application/octet-stream", &stand_in_program, NULL},
};

static const struct stand_in *find_stand_in(const struct wish *wish)
{
    const char *path = wish->resource.path;
    char *plain_path = xasprintf("%.*s", (int)strcspn(path, "?"), path);
    const char *const subjects[SUBJECTS] = {wish->resource.host, basename(plain_path), path, wish->method,
                                            wish->accept};
    const struct stand_in *stand_in = stand_ins;

    while (!text_fits_any(subjects[stand_in->subject], stand_in->patterns))
        stand_in++;
    free(plain_path);
    return stand_in;
}

/* The first rule of the two kinds that give a body. */
static json_object *find_body_rule(json_object *rules, const struct resource *resource, size_t *place)
{
    size_t text_place = 0;
    json_object *file = responses_find(rules, resource, "file", place);
    json_object *text = responses_find(rules, resource, "text", &text_place);

    if (file && (!text || *place < text_place))
        return file;
    *place = text_place;
    return text;
}

static void add_chosen_body(const struct internet *internet, json_object *rule, struct buffer *body)
{
    struct cursor bodies = internet->bodies;

    if (json_text_is(rule, "action", "text"))
        text_unescape(body, json_text(rule, "value"));
    else if (cursor_take(&bodies, (size_t)json_int(rule, "offset")))
        buffer_add(body, bodies.data, cursor_first(bodies, (size_t)json_int(rule, "size")).left);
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

struct reply reply_choose(struct internet *internet, const struct wish *wish)
{
    const struct stand_in *stand_in = find_stand_in(wish);
    size_t body_place = 0, status_place = 0, next = 0;
    json_object *body = find_body_rule(internet->rules, &wish->resource, &body_place);
    json_object *status = responses_find(internet->rules, &wish->resource, "status", &status_place);
    struct reply reply = {.status = 200, .type = stand_in->type};

    /* A status and a body go together only under one pattern. Otherwise the earlier rule stands alone. */
    if (status && (!body || status_place < body_place || responses_share_pattern(status, body)))
        reply.status = (int)strtol(json_text(status, "value"), NULL, 10);
    if (status && status_place < body_place && !responses_share_pattern(status, body))
        body = NULL;
    for (json_object *rule; (rule = responses_find(internet->rules, &wish->resource, "header", &next));)
        strings_add(&reply.headers, "%s", json_text(rule, "value"));
    if (body) {
        add_chosen_body(internet, body, &reply.body);
    } else if (reply.status < 300 && reply.status != 204 && !registry_answer(internet, wish, &reply)) {
        buffer_add(&reply.body, stand_in->file ? (const char *)stand_in->file->data : stand_in->text,
                   stand_in->file ? stand_in->file->size : strlen(stand_in->text));
        if (internet->journal.made_up < LIMIT_MARKED_STAND_INS)
            mark(&reply.body, stand_in, &wish->resource);
        journal_note_made_up(&internet->journal, buffer_cursor(&reply.body));
        if (stand_in->file == &stand_in_tar || stand_in->file == &stand_in_tgz ||
            stand_in->file == &stand_in_zip)
            journal_note_made_up(&internet->journal,
                                 (struct cursor){stand_in_shell.data, stand_in_shell.size});
    }
    return reply;
}

void reply_free(struct reply *reply)
{
    strings_free(&reply->headers);
    buffer_free(&reply->body);
}
