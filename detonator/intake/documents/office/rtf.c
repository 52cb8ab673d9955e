/* Rich Text Format. Word skips much that is odd, and lures rely on that, so this does too. */
#include <string.h>

#include "common/limits.h"
#include "common/text.h"
#include "detonator/intake/documents/office/office.h"
#include "detonator/intake/documents/parts/links.h"
#include "detonator/intake/documents/parts/pictures.h"

#define MOST_GROUPS 1000
#define OLE_EMBEDDED 2

enum destination {
    TO_TEXT,
    TO_NOWHERE,
    TO_FIELD,
    TO_TEMPLATE,
    TO_OBJECT, /* this and the next are in hexadecimal */
    TO_PICTURE,
    DESTINATIONS
};

static const char *const destination_words[DESTINATIONS] = {
    "", "fonttbl colortbl stylesheet info", "fldinst", "template", "objdata", "pict"};

struct rtf {
    struct document *document;
    struct cursor rest;
    enum destination groups[MOST_GROUPS];
    size_t depth, opened_at[DESTINATIONS];
    struct buffer gathered[DESTINATIONS];
    int high_digit; /* -1 between bytes */
};

/* [MS-OLEDS] 2.2.4: a version, a kind, three counted names, and for an embedded object its own data. */
static void read_object(struct document *document, struct cursor data)
{
    struct cursor rest = cursor_from(data, 8);
    char *kind =
        xasprintf("%.*s", (int)cursor_first(cursor_from(rest, 4), MIN(cursor_little(rest, 0, 4), 100)).left,
                  cursor_from(rest, 4).data);

    for (int i = 0; i < 3; i++)
        rest = cursor_from(rest, 4 + cursor_little(rest, 0, 4));
    if (text_fits_any(kind, "Package PBrush") && cursor_little(data, 4, 4) == OLE_EMBEDDED)
        office_read_packaged(document, rest);
    else if (!office_read_compound(document, cursor_first(cursor_from(rest, 4), cursor_little(rest, 0, 4)),
                                   true))
        office_note_object(document, *kind ? kind : "of an unknown program", data);
    if (cursor_little(data, 4, 4) != OLE_EMBEDDED)
        links_find(document, "external", data);
    free(kind);
}

static void end_destination(struct rtf *rtf, enum destination destination)
{
    struct buffer *gathered = &rtf->gathered[destination];
    struct cursor bytes = buffer_cursor(gathered);

    if (destination == TO_FIELD)
        office_read_field(rtf->document, bytes);
    else if (destination == TO_TEMPLATE)
        links_add(rtf->document, "template", buffer_text(gathered), NULL);
    else if (destination == TO_OBJECT)
        read_object(rtf->document, bytes);
    else if (picture_is_known(bytes))
        picture_read(rtf->document, bytes, false);
    buffer_free(gathered);
    rtf->opened_at[destination] = 0;
}

static void end_group(struct rtf *rtf)
{
    for (enum destination destination = TO_FIELD; destination < DESTINATIONS; destination++)
        if (rtf->opened_at[destination] == rtf->depth)
            end_destination(rtf, destination);
    rtf->depth--;
}

static void put_bytes(struct rtf *rtf, struct cursor bytes)
{
    enum destination destination = rtf->groups[rtf->depth];

    if (destination == TO_TEXT)
        document_add_text(rtf->document, bytes);
    else if (destination != TO_NOWHERE)
        buffer_add(&rtf->gathered[destination], bytes.data, bytes.left);
}

static void put_letter(struct rtf *rtf, gunichar letter)
{
    int digit = letter < 128 ? g_ascii_xdigit_value((char)letter) : -1;
    char spelt[6];

    if (rtf->groups[rtf->depth] < TO_OBJECT) {
        put_bytes(rtf, (struct cursor){(uint8_t *)spelt, (size_t)g_unichar_to_utf8(letter, spelt)});
    } else if (digit >= 0 && rtf->high_digit >= 0) {
        put_bytes(rtf, (struct cursor){&(uint8_t){(uint8_t)(rtf->high_digit << 4 | digit)}, 1});
        rtf->high_digit = -1;
    } else if (digit >= 0) {
        rtf->high_digit = digit;
    }
}

static void take_word(struct rtf *rtf, const char *word, long number)
{
    for (enum destination destination = TO_NOWHERE; destination < DESTINATIONS; destination++) {
        if (!text_fits_any(word, destination_words[destination]))
            continue;
        rtf->groups[rtf->depth] = destination;
        rtf->opened_at[destination] = rtf->opened_at[destination] ?: rtf->depth;
        rtf->high_digit = -1;
    }
    if (text_is(word, "bin") && number > 0) {
        put_bytes(rtf, cursor_first(rtf->rest, (size_t)number));
        rtf->rest = cursor_from(rtf->rest, (size_t)number);
    } else if (text_is(word, "u")) {
        put_letter(rtf, (gunichar)number & 0xffff);
        rtf->rest = cursor_from(
            rtf->rest, cursor_starts_with(rtf->rest, "\\'") ? 4 : cursor_starts_with(rtf->rest, "?"));
    } else if (text_fits_any(word, "par line cell tab")) {
        put_letter(rtf, '\n');
    }
}

static size_t count_while(struct cursor text, size_t from, uint16_t kinds)
{
    while (from < text.left && g_ascii_table[text.data[from]] & kinds)
        from++;
    return from;
}

/* Takes what follows a backslash. After a star, a group is skipped unless its word is known. */
static void take_control(struct rtf *rtf)
{
    struct cursor rest = rtf->rest;
    size_t letters = count_while(rest, 0, G_ASCII_ALPHA);
    size_t end =
        count_while(rest, letters + cursor_starts_with(cursor_from(rest, letters), "-"), G_ASCII_DIGIT);
    char word[33], digits[12];

    snprintf(word, sizeof word, "%.*s", (int)MIN(letters, sizeof word), rest.data);
    snprintf(digits, sizeof digits, "%.*s", (int)MIN(end - letters, sizeof digits), rest.data + letters);
    rtf->rest = cursor_from(rest, letters ? end + cursor_starts_with(cursor_from(rest, end), " ") : 1);
    if (letters) {
        take_word(rtf, word, strtol(digits, NULL, 10));
    } else if (cursor_starts_with(rest, "*")) {
        rtf->groups[rtf->depth] = TO_NOWHERE;
    } else if (cursor_starts_with(rest, "'") && rest.left >= 3) {
        if (rtf->groups[rtf->depth] < TO_OBJECT)
            put_letter(rtf, (gunichar)strtoul((char[]){(char)rest.data[1], (char)rest.data[2], 0}, NULL, 16) &
                                0xff);
        rtf->rest = cursor_from(rest, 3);
    } else if (rest.left && strchr("\\{}", *rest.data)) {
        put_letter(rtf, *rest.data);
    }
}

void office_read_rtf(struct document *document, struct cursor file)
{
    struct rtf rtf = {document, cursor_from(bytes_find(file, "{", 1), 1), .depth = 1, .high_digit = -1};

    for (const uint8_t *letter;
         rtf.depth && rtf.depth < MOST_GROUPS - 1 && (letter = cursor_take(&rtf.rest, 1));) {
        if (*letter == '{') {
            rtf.groups[rtf.depth + 1] = rtf.groups[rtf.depth];
            rtf.depth++;
        } else if (*letter == '}') {
            end_group(&rtf);
        } else if (*letter == '\\') {
            take_control(&rtf);
        } else if (*letter >= ' ') {
            put_letter(&rtf, *letter);
        }
    }
    if (rtf.depth)
        document_note_unread(document, rtf.rest.left ? "its parts are nested too deeply" : "it is cut off");
    else if (cursor_trim(rtf.rest).left > 4)
        document_embed(document, "after-the-end", cursor_trim(rtf.rest));
    while (rtf.depth)
        end_group(&rtf);
}
