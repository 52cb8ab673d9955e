#include "capture/internet/session.h"

#include <stdarg.h>

#include "capture/internet/tls.h"

void session_start_over(struct session *session)
{
    if (session->state)
        session->free_state(session);
    free(session->word);
    session->state = NULL;
    session->word = NULL;
    session->step = 0;
    session->application = APPLICATION_UNDECIDED;
}

static size_t queued_bytes(const struct internet *internet)
{
    size_t total = 0;

    for (size_t i = 0; i < internet->session_count; i++)
        total += internet->sessions[i]->output.length;
    return total;
}

void session_send(struct session *session, struct cursor clear_text)
{
    if (queued_bytes(session->internet) + clear_text.left > LIMIT_QUEUED_BYTES)
        session_close(session);
    if (session->closing)
        return;
    if (session->tls)
        tls_send(session, clear_text);
    else
        buffer_add(&session->output, clear_text.data, clear_text.left);
}

void session_say(struct session *session, const char *format, ...)
{
    va_list arguments;
    char *text;

    va_start(arguments, format);

    int length = vasprintf(&text, format, arguments);

    va_end(arguments);
    if (length < 0)
        abort();
    session_send(session, (struct cursor){(uint8_t *)text, (size_t)length});
    free(text);
}

void session_take_lines(struct session *session, bool (*take)(struct session *session, const char *line))
{
    struct cursor rest = buffer_cursor(&session->input);
    bool more = true;

    for (char *line; more && !session->closing && (line = line_take(&rest)); free(line))
        more = take(session, line);
    buffer_drop(&session->input, session->input.length - rest.left);
}

void session_close(struct session *session)
{
    if (session->tls && !session->closing)
        tls_close(session);
    session->closing = true;
}
