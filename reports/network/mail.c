/* SMTP, from the client's side: who wrote what to whom, and with which password. */
#include <openssl/evp.h>
#include <string.h>

#include "common/limits.h"
#include "common/parsing/mime.h"
#include "common/stored/digest.h"
#include "reports/network/talk.h"

#define SECRET_BYTES 1024

struct envelope {
    const char *from, *user, *password; /* these are bytes */
    GPtrArray *to;
    bool reported; /* since the credentials were given */
};

static const char *address_in(struct arena *arena, const char *rest)
{
    const char *start = rest + strspn(rest, " <");

    return arena_take(arena, g_strndup(start, strcspn(start, "> ")));
}

/* A credential follows its command, or has a line of its own. It may hold NULs, and three follow it. */
static const char *take_secret(struct arena *arena, const char *given, struct cursor *rest)
{
    const char *line = (*given ? given : arena_take(arena, line_take(rest))) ?: "";
    size_t length = strnlen(line, SECRET_BYTES);
    uint8_t *bytes = arena_own(arena, xcalloc(length + 3, 1));

    return EVP_DecodeBlock(bytes, (const uint8_t *)line, (int)length) > 0 ? (char *)bytes : "\0\0";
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

static void describe(const struct talk *talk, struct conversation *row, const struct envelope *envelope,
                     struct cursor message)
{
    struct arena *arena = talk->arena;
    const char *url = arena_printf(arena, "mailto:%.256s", list_text(envelope->to, 0));
    struct mime mail = {0};

    row->body = talk_excerpt(talk, mime_read(message, &mail) ? buffer_cursor(&mail.text) : message,
                             LIMIT_REPORT_BODY_BYTES);
    row->host = talk_host(talk);
    row->from = arena_bytes(arena, envelope->from);
    row->user = arena_bytes(arena, envelope->user);
    row->password = arena_bytes(arena, envelope->password);
    row->subject = arena_bytes(arena, mail.subject);
    FOR_EACH (const char, recipient, envelope->to)
        talk_add_item(talk, &row->to, recipient);
    for (size_t i = 0; i < mail.count && i < LIMIT_REPORT_ITEMS; i++)
        list_add(arena, &row->attachments,
                 NEW(arena, struct attachment, arena_bytes(arena, mail.files[i].name),
                     talk_transfer(talk, SENT, url, buffer_cursor(&mail.files[i].content), false)));
    mime_free(&mail);
}

static void report_mail(const struct talk *talk, struct envelope *envelope, struct cursor message)
{
    const char *recipient = list_text(envelope->to, 0);
    char *key = xasprintf("%s %s %s %s %s", talk->flow->address, recipient, envelope->user ?: "",
                          envelope->password ?: "", digest_with("SHA256", message.data, message.left).hex);
    struct conversation *row =
        talk_count(talk, &talk->model->network.mail, sizeof *row, key, talk->flow->time);

    if (row && row->at.count == 1)
        describe(talk, row, envelope, message);
    envelope->reported = true;
    envelope->to = NULL;
}

static void take_command(const struct talk *talk, struct envelope *envelope, const char *line,
                         struct cursor *rest)
{
    struct buffer message = {0};

    if (strncasecmp(line, "MAIL FROM:", strlen("MAIL FROM:")) == 0) {
        envelope->from = address_in(talk->arena, line + strlen("MAIL FROM:"));
    } else if (strncasecmp(line, "RCPT TO:", strlen("RCPT TO:")) == 0) {
        list_add(talk->arena, &envelope->to, address_in(talk->arena, line + strlen("RCPT TO:")));
    } else if (line_after(line, "AUTH LOGIN")) {
        envelope->user = take_secret(talk->arena, line_after(line, "AUTH LOGIN"), rest);
        envelope->password = take_secret(talk->arena, "", rest);
    } else if (line_after(line, "AUTH PLAIN")) {
        /* RFC 4616: an identity, the user and the password, with a NUL between each two. */
        envelope->user = strchr(take_secret(talk->arena, line_after(line, "AUTH PLAIN"), rest), '\0') + 1;
        envelope->password = strchr(envelope->user, '\0') + 1;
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
    if (envelope.to || (envelope.user && !envelope.reported))
        report_mail(talk, &envelope, (struct cursor){(const uint8_t *)"", 0});
}
