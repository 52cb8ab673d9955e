#include "capture/internet/script/responses.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <fcntl.h>
#include <string.h>

#include "common/limits.h"
#include "common/stored/digest.h"
#include "common/text.h"

#define BLANKS " \t\r"
#define METHODS "GET POST PUT HEAD DELETE PATCH OPTIONS"
#define CONNECTIONS "tcp ws wss"
#define MESSAGES CONNECTIONS " udp"
#define ACTIONS "dns, txt, file, text, bytes, status, header, greet or close"

struct reading {
    const char *path;
    const struct cursor *enclosed; /* NULL for the operator's own file */
    struct responses *responses;
    json_object *rule, *previous;
    json_object *sequences; /* by their conditions: the first rule of each */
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
    return (!*json_text(rule, "scheme") && !json_int(rule, "port") && !*json_text(rule, "path") &&
            !*json_text(rule, "method") && !*json_text(rule, "body")) ||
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

static bool check_scheme(const struct reading *reading, bool fits, const char *wanted)
{
    return fits || error_set(reading->error, "%s is for %s", json_text(reading->rule, "action"), wanted);
}

static bool check_web(const struct reading *reading)
{
    return check_scheme(reading, !text_fits_any(json_text(reading->rule, "scheme"), MESSAGES), "HTTP");
}

static bool check_connection(const struct reading *reading, const char *value)
{
    (void)value;
    return check_scheme(reading, text_fits_any(json_text(reading->rule, "scheme"), CONNECTIONS),
                        "a pattern that starts with tcp://, ws:// or wss://");
}

/* Sets a member of the rule to the bytes that the text spells. */
static bool set_spelt(const struct reading *reading, const char *key, const char *text)
{
    static const char letters[] = "nrt0\\", meanings[] = "\n\r\t\0\\";
    struct buffer bytes = {0};

    for (; *text && (*text != '\\' || text[1]); text++) {
        const char *letter = *text == '\\' ? strchr(letters, text[1]) : NULL;

        if (letter) {
            buffer_add(&bytes, meanings + (letter - letters), 1);
            text++;
        } else if (*text != '\\') {
            buffer_add(&bytes, text, 1);
        } else if (text[1] == 'x' && isxdigit((unsigned char)text[2]) && isxdigit((unsigned char)text[3])) {
            buffer_add(&bytes, &(uint8_t){(uint8_t)strtoul((char[]){text[2], text[3], '\0'}, NULL, 16)}, 1);
            text += 3;
        } else {
            break;
        }
    }
    json_set(reading->rule, key, json_bytes(buffer_text(&bytes), bytes.length));
    buffer_free(&bytes);
    return !*text ||
           error_set(reading->error, "\"%.4s\" is none of \\n, \\r, \\t, \\0, \\\\ and \\xNN", text);
}

static bool take_bytes(const struct reading *reading, const char *value)
{
    return set_spelt(reading, "value", value);
}

static bool take_greeting(const struct reading *reading, const char *value)
{
    return check_connection(reading, value) && take_bytes(reading, value) &&
           check_scheme(reading, !*json_text(reading->rule, "body"), "before the client has sent any body");
}

static bool check_status(const struct reading *reading, const char *value)
{
    long status;

    return check_web(reading) &&
           (parse_number(value, 200, 599, &status) ||
            error_set(reading->error, "status takes a number from 200 to 599, not \"%s\"", value));
}

static bool check_header(const struct reading *reading, const char *value)
{
    size_t length = strcspn(value, ": ");

    return check_web(reading) && ((length && value[length] == ':') ||
                                  error_set(reading->error, "header takes NAME: VALUE, not \"%s\"", value));
}

static const char *take_packed(struct cursor *packed, struct cursor *contents)
{
    const char *name =
        (const char *)cursor_take(packed, strnlen((const char *)packed->data, packed->left) + 1);

    return name && cursor_take_counted(packed, 4, contents) ? name : NULL;
}

/* An upload has lost its folders. */
static bool read_enclosed(struct cursor rest, const char *wanted, struct buffer *body, struct error *error)
{
    struct cursor contents;

    for (const char *name; (name = take_packed(&rest, &contents));) {
        if (text_is(name, basename(wanted))) {
            buffer_add(body, contents.data, contents.left);
            return true;
        }
    }
    return error_set(error, "the file \"%s\" was not sent with it", wanted);
}

static bool load_file(const struct reading *reading, const char *value)
{
    struct buffer *bodies = &reading->responses->bodies, body = {0};
    char *path = path_beside(reading->path, value);
    bool ok = (reading->enclosed ? read_enclosed(*reading->enclosed, value, &body, reading->error)
                                 : read_file(AT_FDCWD, path, LIMIT_RESPONSES_BYTES, &body, reading->error)) &&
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
} actions[] = {{"dns", check_dns},    {"txt", check_name_alone}, {"file", load_file},
               {"text", NULL},        {"status", check_status},  {"header", check_header},
               {"bytes", take_bytes}, {"greet", take_greeting},  {"close", check_connection}};

static const struct action *find_action(const char *name)
{
    for (const struct action *action = actions; action < actions + COUNT_OF(actions); action++)
        if (strcasecmp(name, action->name) == 0)
            return action;
    return NULL;
}

static bool take_pattern(const struct reading *reading, char *pattern)
{
    json_object *rule = reading->rule;
    long port = 0;

    text_refang(pattern);

    char *separator = strstr(pattern, "://"), *host = pattern;

    if (separator && separator + 1 == strchr(pattern, '/')) {
        *separator = '\0';
        host = separator + strlen("://");
        text_lower(pattern);
        if (!text_fits_any(pattern, "http https ftp " MESSAGES))
            return error_set(reading->error,
                             "a URL starts with http, https, ftp, ws, wss, tcp or udp, not \"%s\"", pattern);
    }
    json_set_bytes(rule, "scheme", host == pattern ? "" : pattern);
    json_set_bytes(rule, "path",
                   text_fits_any(json_text(rule, "scheme"), "tcp udp") ? "" : host + strcspn(host, "/"));
    host[strcspn(host, "/")] = '\0';

    char *digits = *host == '[' && strchr(host, ']') ? strchr(host, ']') : host;

    if (digits != host) {
        *digits++ = '\0';
        host++;
    }
    strsep(&digits, ":");
    if (digits && !parse_number(digits, 1, UINT16_MAX, &port))
        return error_set(reading->error, "\"%s\" is no port", digits);
    if (text_ends_with(host, "."))
        host[strlen(host) - 1] = '\0';
    json_set_bytes(rule, "host", *host ? host : "*");
    json_set_int(rule, "port", port);
    return true;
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

    return parse_number(number, 1, RESPONSES_FORMAT, &(long){0}) ||
           error_set(reading->error, "it has format %.20s, and this version reads up to format %d", number,
                     RESPONSES_FORMAT);
}

/* Cuts off the next word, or what stands in quotes. It is empty at the end of the line. */
static char *take_word(char **line)
{
    char *word = *line + strspn(*line, BLANKS),
         *quote = *word == '"' || *word == '\'' ? strchr(word + 1, *word) : NULL;
    char *end = quote ?: word + strcspn(word, BLANKS);

    *line = end + (*end != '\0');
    *end = '\0';
    return word + (quote != NULL);
}

static bool is_keyword(const char *word)
{
    return find_action(word) || text_fits_any(word, "body then");
}

/* Takes all that precedes the action, and returns that word; or NULL with the reason. */
static const char *take_conditions(const struct reading *reading, char *word, char **line)
{
    char *next = take_word(line);
    bool has_method = text_fits_any(word, METHODS) && *next && !is_keyword(next);

    if (has_method)
        text_lower(word);
    json_set_bytes(reading->rule, "method", has_method ? word : "");
    if (!take_pattern(reading, has_method ? next : word))
        return NULL;
    if (has_method && text_fits_any(json_text(reading->rule, "scheme"), MESSAGES " ftp")) {
        error_set(reading->error, "a method is for HTTP");
        return NULL;
    }
    next = has_method ? take_word(line) : next;
    if (!set_spelt(reading, "body", text_fits(next, "body") ? take_word(line) : ""))
        return NULL;
    return text_fits(next, "body") ? take_word(line) : next;
}

static bool repeat_conditions(const struct reading *reading, const char *word)
{
    if (!reading->previous)
        return error_set(reading->error, "\"%s\" goes on from the line before it, and there is none", word);
    json_share_each(reading->rule, reading->previous, "method", "scheme", "path", "host", "port", "body");
    return true;
}

/* Names, greetings and answers each go through turns of their own. */
static bool join_sequence(const struct reading *reading, const char *action, bool is_next_turn)
{
    json_object *rule = reading->rule;
    char *key =
        xasprintf("%s %s", text_fits_any(action, "dns txt greet") ? action : "answer", json_compact(rule));
    json_object *first = json_member(reading->sequences, key);

    if (!first && !is_next_turn) {
        first = json_set(reading->sequences, key, json_object_get(rule));
        json_set_int(rule, "sequence", (int64_t)json_count(reading->responses->rules) - 1);
    }
    free(key);
    if (!first)
        return error_set(reading->error, "\"then\" needs an earlier answer of the same kind to follow");
    json_set_int(first, "turns", json_int(first, "turns") + is_next_turn);
    json_set_int(rule, "sequence", json_int(first, "sequence"));
    json_set_int(rule, "turn", json_int(first, "turns"));
    return true;
}

static bool take_action(const struct reading *reading, const char *name, bool is_next_turn, char *rest)
{
    const struct action *action = find_action(name);
    bool needs_value = !text_fits(name, "close");

    if (!*name || (needs_value && !*trim(rest)))
        return error_set(reading->error, "expected a name or a URL, an action and a value");
    if (!action)
        return error_set(reading->error, "there is no action \"%s\"; use " ACTIONS, name);
    if (!join_sequence(reading, action->name, is_next_turn))
        return false;

    char *value = text_unquote(needs_value ? trim(rest) : "");

    json_set_text(reading->rule, "action", action->name);
    json_set_bytes(reading->rule, "value", value);

    bool ok = !action->check || action->check(reading, value);

    free(value);
    return ok;
}

static bool take_line(struct reading *reading, char *line)
{
    line += strspn(line, BLANKS);
    if (!*line || *line == '#')
        return true;
    if (strcspn(line, BLANKS "=") == strlen("format") && text_fits(line, "format*"))
        return check_format(reading, line + strlen("format"));
    reading->previous = reading->rule;
    reading->rule = json_append_object(reading->responses->rules);

    char *first = take_word(&line);
    const char *word = !text_fits_any(first, "then and")   ? take_conditions(reading, first, &line)
                       : repeat_conditions(reading, first) ? first
                                                           : NULL;

    if (!word)
        return false;

    const char *action = text_fits_any(word, "then and") ? take_word(&line) : word;

    return take_action(reading, action, text_fits(word, "then"), line);
}

static bool take_lines(struct reading reading, struct buffer *text)
{
    bool ok = true;
    size_t number = 0;

    reading.sequences = json_object_new_object();
    reading.responses->rules = json_object_new_array();
    text_tidy_typed(text);
    for (char *rest = (char *)text->data; ok && rest;) {
        number++;
        ok = take_line(&reading, strsep(&rest, "\n")) ||
             error_prefix(reading.error, "%s, line %zu", reading.path, number);
    }
    json_object_put(reading.sequences);
    return ok;
}

bool responses_read(const char *path, struct responses *responses, struct error *error)
{
    struct buffer text = {0};
    bool ok = read_text_file(path, LIMIT_RESPONSES_FILE_BYTES, &text, error) &&
              take_lines((struct reading){.path = path, .responses = responses, .error = error}, &text);

    if (!ok)
        error->code = ERROR_REFUSED;
    buffer_free(&text);
    return ok;
}

bool responses_unpack(struct cursor packed, struct responses *responses, struct error *error)
{
    struct cursor contents = cursor_of_text("");
    const char *name = take_packed(&packed, &contents) ?: "responses";
    struct buffer text = {0};

    buffer_add(&text, contents.data, contents.left);
    text_convert_utf16(&text);

    bool ok =
        text.length <= LIMIT_RESPONSES_FILE_BYTES && strlen(buffer_text(&text)) == text.length
            ? take_lines(
                  (struct reading){.path = name, .enclosed = &packed, .responses = responses, .error = error},
                  &text)
            : error_set(error, "%s must be a text of up to %lu MiB", name, LIMIT_RESPONSES_FILE_BYTES / MIB);

    buffer_free(&text);
    return ok;
}

void responses_free(struct responses *responses)
{
    json_object_put(responses->rules);
    buffer_free(&responses->bodies);
}
