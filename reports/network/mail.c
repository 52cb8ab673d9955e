/* SMTP, from the client's side: who wrote what to whom, and with which password. */
#include <openssl/evp.h>
#include <string.h>

#include "common/limits.h"
#include "common/parsing/mime.h"
#include "common/stored/digest.h"
#include "reports/network/talk.h"

struct envelope {
    char *from, *user, *password;
    struct strings to;
    bool reported; /* since the credentials were given */
};

static void replace(char **place, char *text)
{
    free(*place);
    *place = text;
}

static char *address_in(const char *rest)
{
    const char *start = rest + strspn(rest, " <");

    return xasprintf("%.*s", (int)strcspn(start, "> "), start);
}

/* The bytes may hold NULs, and one follows them. */
static struct buffer from_base64(const char *text)
{
    size_t length = strnlen(text, 1024);
    uint8_t bytes[1024] = {0};
    struct buffer decoded = {0};
    int count = EVP_DecodeBlock(bytes, (const uint8_t *)text, (int)length);

    buffer_add(&decoded, bytes, count > 0 ? (size_t)count : 0);
    return decoded;
}

/* A credential follows its command, or has a line of its own. */
static struct buffer take_secret(const char *given, struct cursor *rest)
{
    char *line = *given ? xstrdup(given) : line_take(rest);
    struct buffer secret = from_base64(line ? line : "");

    free(line);
    return secret;
}

static void take_login(struct envelope *envelope, const char *given, struct cursor *rest)
{
    struct buffer user = take_secret(given, rest), password = take_secret("", rest);

    replace(&envelope->user, buffer_release(&user));
    replace(&envelope->password, buffer_release(&password));
}

/* RFC 4616: an identity, the user and the password, with a NUL between each two. */
static void take_plain(struct envelope *envelope, const char *given, struct cursor *rest)
{
    struct buffer secret = take_secret(given, rest);
    const char *text = buffer_text(&secret), *end = text + secret.length;
    const char *user = text + strlen(text) < end ? text + strlen(text) + 1 : end;

    replace(&envelope->user, xstrdup(user));
    replace(&envelope->password, xstrdup(user + strlen(user) < end ? user + strlen(user) + 1 : ""));
    buffer_free(&secret);
}

/* Takes the lines up to the one with a dot alone, and undoes the doubling of first dots. */
static void take_message(struct cursor *rest, struct buffer *message)
{
    while (rest->left) {
        const uint8_t *end = memchr(rest->data, '\n', rest->left);
        size_t length = end ? (size_t)(end - rest->data) + 1 : rest->left;
        const uint8_t *line = cursor_take(rest, length);
        bool dotted = line[0] == '.';

        if (dotted && length <= 3 && (length == 1 || line[1] == '\r' || line[1] == '\n'))
            return;
        buffer_add(message, line + dotted, length - dotted);
    }
}

static json_object *list_attachments(const struct talk *talk, const struct mime *mail, const char *recipient)
{
    json_object *list = json_object_new_array();
    char *url = xasprintf("mailto:%.256s", recipient);

    for (size_t i = 0; i < mail->count && i < LIMIT_REPORT_ITEMS; i++) {
        json_object *file = json_append(list, json_object_new_object());

        json_set_bytes(file, "name", mail->files[i].name);
        json_set(file, "sha256",
                 talk_transfer(talk, SENT, url, buffer_cursor(&mail->files[i].content), false));
    }
    free(url);
    return list;
}

static void report_mail(const struct talk *talk, struct envelope *envelope, struct cursor message)
{
    const char *recipient = envelope->to.count ? envelope->to.items[0] : "";
    char *key = xasprintf("%s %s %s %s %s", talk->flow->address, recipient,
                          envelope->user ? envelope->user : "", envelope->password ? envelope->password : "",
                          digest_with("SHA256", message.data, message.left).hex);
    json_object *row = talk_add_row(talk, LIST_MAIL, key, talk->flow->time, NULL);
    struct mime mail = {0};

    if (row) {
        struct cursor text = mime_read(message, &mail) ? buffer_cursor(&mail.text) : message;
        json_object *to = json_set(row, "to", json_object_new_array());

        for (size_t i = 0; i < envelope->to.count; i++)
            talk_add_item(to, envelope->to.items[i]);
        json_set_text(row, "host", talk_host(talk));
        json_set_bytes(row, "from", envelope->from);
        json_set_bytes(row, "user", envelope->user);
        json_set_bytes(row, "password", envelope->password);
        json_set_bytes(row, "subject", mail.subject);
        json_set(row, "body", json_bytes(text.data, cursor_first(text, LIMIT_REPORT_BODY_BYTES).left));
        json_set(row, "attachments", list_attachments(talk, &mail, recipient));
    }
    envelope->reported = true;
    strings_free(&envelope->to);
    mime_free(&mail);
    free(key);
}

static void take_command(const struct talk *talk, struct envelope *envelope, const char *line,
                         struct cursor *rest)
{
    struct buffer message = {0};

    if (strncasecmp(line, "MAIL FROM:", strlen("MAIL FROM:")) == 0) {
        replace(&envelope->from, address_in(line + strlen("MAIL FROM:")));
    } else if (strncasecmp(line, "RCPT TO:", strlen("RCPT TO:")) == 0) {
        char *address = address_in(line + strlen("RCPT TO:"));

        strings_add(&envelope->to, "%s", address);
        free(address);
    } else if (line_after(line, "AUTH LOGIN")) {
        take_login(envelope, line_after(line, "AUTH LOGIN"), rest);
    } else if (line_after(line, "AUTH PLAIN")) {
        take_plain(envelope, line_after(line, "AUTH PLAIN"), rest);
    } else if (line_after(line, "DATA")) {
        take_message(rest, &message);
        report_mail(talk, envelope, buffer_cursor(&message));
    }
    buffer_free(&message);
}

/* A session that only logs in, or only names recipients, is listed as a mail with no text. */
void decode_smtp(const struct talk *talk)
{
    struct cursor rest = stream_whole(talk->sides[SENT]);
    struct envelope envelope = {0};

    for (char *line; (line = line_take(&rest)); free(line))
        take_command(talk, &envelope, line, &rest);
    if (envelope.to.count || (envelope.user && !envelope.reported))
        report_mail(talk, &envelope, (struct cursor){(const uint8_t *)"", 0});
    strings_free(&envelope.to);
    free(envelope.from);
    free(envelope.user);
    free(envelope.password);
}
