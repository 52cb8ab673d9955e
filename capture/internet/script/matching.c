#include "capture/internet/script/matching.h"

#include <string.h>

#include "common/text.h"

/* A pattern with no query of its own fits any. */
static bool path_fits(const char *path, const char *pattern)
{
    char *compared = xasprintf("%.*s", (int)(strchr(pattern, '?') ? strlen(path) : strcspn(path, "?")), path);
    bool fits = text_fits(compared, pattern);

    free(compared);
    return fits;
}

static bool host_fits(const char *host, const char *pattern)
{
    char *bare = xasprintf("%.*s", (int)strcspn(host + (*host == '['), "]"), host + (*host == '['));
    bool fits = text_fits(bare, pattern);

    free(bare);
    return fits;
}

static bool place_fits(json_object *rule, const struct resource *resource)
{
    const char *scheme = json_text(rule, "scheme"), *path = json_text(rule, "path");

    return (*scheme ? text_fits(resource->scheme, scheme)
                    : !text_fits_any(resource->scheme, "tcp udp ws wss")) &&
           host_fits(resource->host, json_text(rule, "host")) &&
           (!json_int(rule, "port") || json_int(rule, "port") == resource->port) &&
           (!*path || path_fits(resource->path, path));
}

static bool request_fits(json_object *rule, const struct resource *resource)
{
    struct buffer wanted = {0};

    text_unescape(&wanted, json_text(rule, "body"));

    bool fits =
        (!*json_text(rule, "method") || text_fits(resource->method ?: "", json_text(rule, "method"))) &&
        (!wanted.length || (resource->body.left &&
                            memmem(resource->body.data, resource->body.left, wanted.data, wanted.length)));

    buffer_free(&wanted);
    return fits;
}

static json_object *first_of(json_object *rules, json_object *rule)
{
    return json_at(rules, (size_t)json_int(rule, "sequence"));
}

/* The member of a sequence's first rule that says whose turn it is. */
static const char *counter_of(const struct resource *resource)
{
    return *resource->scheme || !resource->method ? "at" : text_is(resource->method, "AAAA") ? "at6" : "at4";
}

json_object *script_find(json_object *rules, const struct resource *resource, const char *actions,
                         size_t *next)
{
    while (*next < json_count(rules)) {
        json_object *rule = json_at(rules, (*next)++);

        if (text_fits_any(json_text(rule, "action"), actions) &&
            json_int(rule, "turn") == json_int(first_of(rules, rule), counter_of(resource)) &&
            place_fits(rule, resource) && request_fits(rule, resource))
            return rule;
    }
    return NULL;
}

bool script_covers(json_object *rules, const struct resource *resource)
{
    FOR_EACH_ROW (rule, rules)
        if (place_fits(rule, resource))
            return true;
    return false;
}

bool script_share_sequence(json_object *rule, json_object *other)
{
    return rule && other && json_int(rule, "sequence") == json_int(other, "sequence");
}

void script_advance(json_object *rules, const struct resource *resource, json_object *used)
{
    for (size_t i = 0; i < json_count(used); i++) {
        json_object *first = first_of(rules, json_at(used, i));
        int64_t turn = json_int(json_at(used, i), "turn");

        if (turn < json_int(first, "turns"))
            json_set_int(first, counter_of(resource), turn + 1);
    }
}

void script_add_body(json_object *rule, struct cursor bodies, struct buffer *body)
{
    if (!json_text_is(rule, "action", "file"))
        text_unescape(body, json_text(rule, "value"));
    else if (cursor_take(&bodies, (size_t)json_int(rule, "offset")))
        buffer_add(body, bodies.data, cursor_first(bodies, (size_t)json_int(rule, "size")).left);
}
