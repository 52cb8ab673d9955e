#include "capture/internet/responses.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <fcntl.h>
#include <string.h>

#include "common/limits.h"
#include "common/stored/digest.h"
#include "common/text.h"

#define BLANKS " \t\r"

struct reading {
    const char *path;
    struct responses *responses;
    json_object *rule;
    struct error *error;
};

static bool parse_number(const char *text, long least, long most, long *number)
{
    char *end;

    *number = strtol(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && *number >= least && *number <= most;
}

static bool check_name_alone(const struct reading *reading, const char *value)
{
    json_object *rule = reading->rule;

    (void)value;
    return (!*json_text(rule, "scheme") && !json_int(rule, "port") && !*json_text(rule, "path")) ||
           error_set(reading->error, "%s is for a name, not a URL", json_text(rule, "action"));
}

static bool check_dns(const struct reading *reading, const char *value)
{
    struct in6_addr address;

    return check_name_alone(reading, value) &&
           (inet_pton(AF_INET, value, &address) == 1 || inet_pton(AF_INET6, value, &address) == 1 ||
            text_fits(value, "nxdomain") || text_fits(value, "servfail") || text_fits(value, "refused") ||
            error_set(reading->error, "dns takes one address, nxdomain, servfail or refused, not \"%s\"",
                      value));
}

static bool check_status(const struct reading *reading, const char *value)
{
    long status;

    return parse_number(value, 200, 599, &status) ||
           error_set(reading->error, "status takes a number from 200 to 599, not \"%s\"", value);
}

static bool check_header(const struct reading *reading, const char *value)
{
    size_t length = strcspn(value, ": ");

    return (length && value[length] == ':') ||
           error_set(reading->error, "header takes NAME: VALUE, not \"%s\"", value);
}

static bool load_file(const struct reading *reading, const char *value)
{
    struct buffer *bodies = &reading->responses->bodies, body = {0};
    char *path = path_beside(reading->path, value);
    bool ok = read_file(AT_FDCWD, path, LIMIT_RESPONSES_BYTES, &body, reading->error) &&
              (body.length <= LIMIT_RESPONSES_BYTES - bodies->length ||
               error_set(reading->error, "the files may have %lu MiB in all", LIMIT_RESPONSES_BYTES / MIB));

    json_set_int(reading->rule, "offset", (int64_t)bodies->length);
    json_set_int(reading->rule, "size", (int64_t)body.length);
    json_set_text(reading->rule, "sha256", digest_with("SHA256", body.data, body.length).hex);
    buffer_add(bodies, body.data, body.length);
    buffer_free(&body);
    free(path);
    return ok;
}

static const struct action {
    const char *name;
    bool (*check)(const struct reading *reading, const char *value);
} actions[] = {{"dns", check_dns}, {"txt", check_name_alone}, {"file", load_file},
               {"text", NULL},     {"status", check_status},  {"header", check_header}};

static bool take_pattern(const struct reading *reading, char *pattern)
{
    json_object *rule = reading->rule;
    long port = 0;

    text_refang(pattern);

    char *separator = strstr(pattern, "://"), *host = pattern;

    if (separator && separator + 1 == strchr(pattern, '/')) {
        *separator = '\0';
        host = separator + strlen("://");
        if (!text_fits(pattern, "http") && !text_fits(pattern, "https") && !text_fits(pattern, "ftp"))
            return error_set(reading->error, "a URL starts with http, https or ftp, not \"%s\"", pattern);
    }
    json_set_bytes(rule, "scheme", host == pattern ? "" : pattern);
    json_set_bytes(rule, "path", host + strcspn(host, "/"));
    host[strcspn(host, "/")] = '\0';

    char *digits = host;

    strsep(&digits, ":");
    if (digits && !parse_number(digits, 1, UINT16_MAX, &port))
        return error_set(reading->error, "\"%s\" is no port", digits);
    if (text_ends_with(host, "."))
        host[strlen(host) - 1] = '\0';
    json_set_bytes(rule, "host", *host ? host : "*");
    json_set_int(rule, "port", port);
    return true;
}

static bool take_action(const struct reading *reading, const char *name, const char *value)
{
    for (const struct action *action = actions; action < actions + COUNT_OF(actions); action++) {
        if (strcasecmp(name, action->name) != 0)
            continue;
        json_set_text(reading->rule, "action", action->name);
        json_set_bytes(reading->rule, "value", value);
        return !action->check || action->check(reading, value);
    }
    return error_set(reading->error, "there is no action \"%s\"; use dns, txt, file, text, status or header",
                     name);
}

/* Cuts off a comment, which starts at a "#" between blanks, and the blanks at the end. */
static char *trim(char *text)
{
    char *start = text + strspn(text, BLANKS), *end = start + strlen(start);
    char *quoted = *start == '"' || *start == '\'' ? strrchr(start, *start) : start;

    for (char *mark = quoted; (mark = strchr(mark, '#')); mark++)
        if (mark > start && mark < end && isblank((unsigned char)mark[-1]) && strchr(BLANKS, mark[1]))
            end = mark;
    while (end > start && strchr(BLANKS, end[-1]))
        end--;
    *end = '\0';
    return start;
}

static bool check_format(const struct reading *reading, char *value)
{
    const char *number = trim(value + strspn(value, BLANKS "="));

    return strtol(number, NULL, 10) == RESPONSES_FORMAT ||
           error_set(reading->error, "it has format %.20s, and this version reads format %d", number,
                     RESPONSES_FORMAT);
}

static bool take_line(struct reading *reading, char *line)
{
    line += strspn(line, BLANKS);
    if (!*line || *line == '#')
        return true;
    if (strcspn(line, BLANKS "=") == strlen("format") && text_fits(line, "format*"))
        return check_format(reading, line + strlen("format"));

    char *rest, *pattern = strtok_r(line, BLANKS, &rest);
    const char *action = strtok_r(NULL, BLANKS, &rest);

    if (!action || !*trim(rest))
        return error_set(reading->error, "expected a name or a URL, an action and a value");

    char *value = text_unquote(trim(rest));

    reading->rule = json_append_object(reading->responses->rules);

    bool ok = take_pattern(reading, pattern) && take_action(reading, action, value);

    free(value);
    return ok;
}

bool responses_read(const char *path, struct responses *responses, struct error *error)
{
    struct reading reading = {path, responses, NULL, error};
    struct buffer text = {0};
    bool ok = read_text_file(path, LIMIT_RESPONSES_FILE_BYTES, &text, error);
    size_t number = 0;

    responses->rules = json_object_new_array();
    text_tidy_typed(&text);
    for (char *rest = (char *)text.data; ok && rest;) {
        number++;
        ok = take_line(&reading, strsep(&rest, "\n")) || error_prefix(error, "%s, line %zu", path, number);
    }
    if (!ok)
        error->code = ERROR_REFUSED;
    buffer_free(&text);
    return ok;
}

void responses_free(struct responses *responses)
{
    json_object_put(responses->rules);
    buffer_free(&responses->bodies);
}

/* A pattern with no query of its own fits any. */
static bool path_fits(const char *path, const char *pattern)
{
    char *compared = xasprintf("%.*s", (int)(strchr(pattern, '?') ? strlen(path) : strcspn(path, "?")), path);
    bool fits = text_fits(compared, pattern);

    free(compared);
    return fits;
}

static bool fits(json_object *rule, const struct resource *resource)
{
    const char *scheme = json_text(rule, "scheme"), *path = json_text(rule, "path");

    return text_fits(resource->host, json_text(rule, "host")) &&
           (!*scheme || text_fits(resource->scheme, scheme)) &&
           (!json_int(rule, "port") || json_int(rule, "port") == resource->port) &&
           (!*path || path_fits(resource->path, path));
}

json_object *responses_find(json_object *rules, const struct resource *resource, const char *action,
                            size_t *next)
{
    while (*next < json_count(rules)) {
        json_object *rule = json_at(rules, (*next)++);

        if (json_text_is(rule, "action", action) && fits(rule, resource))
            return rule;
    }
    return NULL;
}

bool responses_share_pattern(json_object *rule, json_object *other)
{
    static const char *const keys[] = {"scheme", "host", "port", "path"};

    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (!json_object_equal(json_member(rule, keys[i]), json_member(other, keys[i])))
            return false;
    return true;
}
