#include "common/parsing/escapes.h"

#include <string.h>

#include "common/text.h"

#define ESCAPE 0x1b
#define BELL 7

/* Of the private modes: cursor keys, wrapping, the cursor's look, the other screen, and bracketed paste. */
static bool is_harmless(const char *sequence, size_t length)
{
    char last = sequence[length - 1];
    char mode[16] = "";

    if (sequence[1] != '[')
        return length == 2 ? strchr("78=>DEM", last) != NULL
                           : strchr("()", sequence[1]) && strchr("0B", last);
    if (sequence[2] != '?')
        return strspn(sequence + 2, "0123456789;") == length - 3 && strchr("@ABCDEFGHJKLMPSTXZdfmr", last);
    memcpy(mode, sequence + 3, length - 4 < sizeof mode ? length - 4 : 0);
    return strchr("hl", last) && text_fits_any(mode, "1 7 12 25 47 1047 1048 1049 2004");
}

static void take_escaped(struct escapes *escapes, uint8_t byte, struct buffer *safe)
{
    bool is_control_sequence = escapes->length > 2 && escapes->held[1] == '[';

    if (escapes->length == 2 && strchr("]PX^_k", byte))
        escapes->is_in_string = true;
    else if (byte < (is_control_sequence ? 0x40 : 0x30) || (escapes->length == 2 && byte == '['))
        return;
    else if (byte < 0x7f && is_harmless(escapes->held, escapes->length))
        buffer_add(safe, escapes->held, escapes->length);
    escapes->length = 0;
}

/* Only whole characters pass, so that no byte can be taken for a C1 control. */
static void take_continuation(struct escapes *escapes, struct buffer *safe)
{
    uint8_t first = (uint8_t)escapes->held[0];

    if (escapes->length < (first >= 0xf0 ? 4U : first >= 0xe0 ? 3U : 2U))
        return;
    if (first != 0xc2 || (uint8_t)escapes->held[1] >= 0xa0)
        buffer_add(safe, escapes->held, escapes->length);
    escapes->length = 0;
}

static void hold(struct escapes *escapes, uint8_t byte)
{
    escapes->held[escapes->length++] = (char)byte;
    escapes->held[escapes->length] = '\0';
}

static void take(struct escapes *escapes, uint8_t byte, struct buffer *safe)
{
    bool is_escaped = escapes->length && escapes->held[0] == ESCAPE;

    if (escapes->is_in_string && byte != ESCAPE) {
        escapes->is_in_string = byte != BELL && byte != '\n';
    } else if (is_escaped && byte >= ' ' && escapes->length + 1 < sizeof escapes->held) {
        hold(escapes, byte);
        take_escaped(escapes, byte, safe);
    } else if (!is_escaped && escapes->length && (byte & 0xc0) == 0x80) {
        hold(escapes, byte);
        take_continuation(escapes, safe);
    } else {
        *escapes = (struct escapes){0};
        if (byte == ESCAPE || (byte >= 0xc2 && byte <= 0xf4))
            hold(escapes, byte);
        else if ((byte >= ' ' && byte < 0x7f) || (byte && strchr("\b\t\n\r", byte)))
            buffer_add(safe, &byte, 1);
    }
}

void escapes_filter(struct escapes *escapes, struct cursor bytes, struct buffer *safe)
{
    for (size_t i = 0; i < bytes.left; i++)
        take(escapes, bytes.data[i], safe);
}
