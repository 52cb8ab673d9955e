/* A workbook of Excel 97 to 2003, [MS-XLS]. */
#include <string.h>

#include "common/limits.h"
#include "common/text.h"
#include "detonator/intake/documents/office/office.h"
#include "detonator/intake/documents/parts/links.h"
#include "detonator/intake/documents/parts/pictures.h"

#define MACRO_SHEET 0x40
#define MOST_OPERANDS 64

enum {
    RECORD_FORMULA = 0x06,
    RECORD_PASSWORD = 0x2f,
    RECORD_CONTINUE = 0x3c,
    RECORD_SHEET = 0x85,
    RECORD_PICTURES = 0xeb,
    RECORD_STRINGS = 0xfc,
    RECORD_OTHER_BOOK = 0x1ae,
    RECORD_HYPERLINK = 0x1b8,
    RECORD_LABEL = 0x204,
    RECORD_START = 0x809
};

enum {
    TOKEN_TEXT = 0x17,
    TOKEN_HINT = 0x19,
    TOKEN_INTEGER = 0x1e,
    TOKEN_NUMBER,
    TOKEN_FUNCTION = 0x21,
    TOKEN_VARIADIC,
    TOKEN_CELL = 0x24
};

/* The count of arguments matters only for those that always have the same. */
static const struct function {
    const char *name;
    unsigned number, arguments;
} functions[] = {{"IF", 1, 0},
                 {"MID", 31, 3},
                 {"LEN", 32, 1},
                 {"GOTO", 53, 1},
                 {"HALT", 54, 0},
                 {"RETURN", 55, 0},
                 {"NOW", 74, 0},
                 {"SET.NAME", 88, 0},
                 {"SET.VALUE", 108, 2},
                 {"EXEC", 110, 0},
                 {"CHAR", 111, 1},
                 {"FOPEN", 132, 0},
                 {"FCLOSE", 133, 1},
                 {"FWRITELN", 137, 2},
                 {"FWRITE", 138, 2},
                 {"REGISTER", 149, 0},
                 {"CALL", 150, 0},
                 {"GET.CELL", 185, 0},
                 {"GET.WORKSPACE", 186, 1},
                 {"CONCATENATE", 336, 0},
                 {"RUN", 0x8011, 0},
                 {"FORMULA", 0x8060, 0},
                 {"FORMULA.FILL", 0x8061, 0},
                 {"ALERT", 0x8076, 0}};

/* A byte of flags says whether the letters are of one byte or two. Returns how many bytes all that takes. */
static size_t add_letters(struct buffer *text, struct cursor flagged, size_t count)
{
    size_t size = count << (cursor_little(flagged, 0, 1) & 1);
    struct cursor letters = cursor_first(cursor_from(flagged, 1), size);

    size == count ? buffer_add(text, letters.data, letters.left) : text_add_utf16(text, letters, false);
    return 1 + size;
}

/* Puts the last operands together into one. */
static void combine(GPtrArray *stack, size_t count, const char *opening, const char *between,
                    const char *closing)
{
    size_t first = stack->len - MIN(count, stack->len);
    struct buffer text = {0};

    buffer_add_text(&text, opening);
    for (size_t i = first; i < stack->len; i++)
        buffer_printf(&text, "%s%s", i > first ? between : "", (char *)stack->pdata[i]);
    buffer_add_text(&text, closing);
    g_ptr_array_set_size(stack, (int)first);
    g_ptr_array_add(stack, buffer_release(&text));
}

static void call(GPtrArray *stack, size_t number, size_t count)
{
    const struct function *function = functions;

    while (function < functions + COUNT_OF(functions) && function->number != number)
        function++;

    bool is_known = function < functions + COUNT_OF(functions);
    char *opening = is_known ? xasprintf("%s(", function->name) : xasprintf("FUNCTION%zu(", number);

    combine(stack, count != SIZE_MAX ? count : is_known ? function->arguments : 1, opening, ",", ")");
    free(opening);
}

/* Returns the size of what follows the token's first byte, or SIZE_MAX for an unknown one. */
static size_t take_token(GPtrArray *stack, unsigned token, struct cursor rest)
{
    static const char *const operators[] = {
        "+", "-", "*", "/", "^", "&", "<", "<=", "=", ">=", ">", "<>", " ", ",", ":"};
    static const uint8_t other_sizes[0x3c] = {
        [0x1c] = 1, [0x1d] = 1, [0x23] = 4, [0x25] = 8, [0x39] = 6, [0x3a] = 6, [0x3b] = 10};
    struct buffer text = {0};
    size_t size = 0;
    double number = 0;

    if (token >= 3 && token < 3 + COUNT_OF(operators)) {
        combine(stack, 2, "", operators[token - 3], "");
    } else if (token >= 0x12 && token <= 0x15) {
        combine(stack, 1, token == 0x13 ? "-(" : "(", "", ")");
    } else if (token == TOKEN_FUNCTION || token == TOKEN_VARIADIC) {
        size = token == TOKEN_FUNCTION ? 2 : 3;
        call(stack, cursor_little(rest, size - 2, 2),
             size == 2 ? SIZE_MAX : cursor_little(rest, 0, 1) & 0x7f);
    } else if (token == TOKEN_HINT) {
        size = 3;
    } else if (token == TOKEN_TEXT) {
        size = 1 + add_letters(&text, cursor_from(rest, 1), cursor_little(rest, 0, 1));
        g_ptr_array_add(stack, xasprintf("\"%s\"", buffer_text(&text)));
    } else if (token == TOKEN_INTEGER || token == TOKEN_NUMBER) {
        size = token == TOKEN_INTEGER ? 2 : sizeof number;
        g_ptr_array_add(stack, xasprintf("%g", size > 2 && cursor_copy(&rest, &number, size)
                                                   ? number
                                                   : (double)cursor_little(rest, 0, 2)));
    } else if (token == TOKEN_CELL) {
        size = 4;
        g_ptr_array_add(stack,
                        xasprintf("R%luC%lu", cursor_little(rest, 0, 2) + 1, cursor_little(rest, 2, 1) + 1));
    } else {
        size = token == 0x16                                      ? 0
               : token < sizeof other_sizes && other_sizes[token] ? other_sizes[token]
                                                                  : SIZE_MAX;
        g_ptr_array_add(stack, xstrdup(size ? "..." : ""));
    }
    buffer_free(&text);
    return size;
}

/* The tokens are in reverse Polish notation. Those from 0x20 on come in three classes. */
void excel_add_formula(struct buffer *text, struct cursor tokens)
{
    GPtrArray *stack = g_ptr_array_new_with_free_func(free);

    for (uint32_t token; stack->len < MOST_OPERANDS && cursor_take_number(&tokens, 1, &token);)
        tokens = cursor_from(tokens, take_token(stack, token < 0x20 ? token : (token & 0x1f) | 0x20, tokens));
    combine(stack, stack->len, "=", " ", "");
    buffer_add_text(text, stack->pdata[0]);
    g_ptr_array_unref(stack);
}

struct workbook {
    struct document *document;
    struct buffer macros, strings, pictures, *continued;
    bool has_macro_sheet, is_in_macro_sheet;
};

/* A link with no sheets is a program's name and a topic. */
static void read_other_book(struct document *document, struct cursor data)
{
    struct buffer path = {0};

    if (data.left > 4)
        add_letters(&path, cursor_from(data, 4), cursor_little(data, 2, 2));
    if (!cursor_little(data, 0, 2) && *buffer_text(&path) != '\1' && strchr(buffer_text(&path), '\3')) {
        g_strdelimit((char *)path.data, "\3", '|');
        document_add_active(document, "dde", "a link", buffer_cursor(&path));
    }
    links_find(document, "external", buffer_cursor(&path));
    buffer_free(&path);
}

static void take_record(struct workbook *book, size_t kind, struct cursor data)
{
    struct buffer *gathered = kind == RECORD_CONTINUE   ? book->continued
                              : kind == RECORD_STRINGS  ? &book->strings
                              : kind == RECORD_PICTURES ? &book->pictures
                                                        : NULL;

    if ((book->continued = gathered)) {
        buffer_add(gathered, data.data, data.left);
    } else if (kind == RECORD_SHEET) {
        book->has_macro_sheet |= cursor_little(data, 5, 1) == 1;
    } else if (kind == RECORD_FORMULA && book->is_in_macro_sheet) {
        buffer_printf(&book->macros, "R%luC%lu: ", cursor_little(data, 0, 2) + 1,
                      cursor_little(data, 2, 2) + 1);
        excel_add_formula(&book->macros, cursor_first(cursor_from(data, 22), cursor_little(data, 20, 2)));
        buffer_add_text(&book->macros, "\n");
    } else if (kind == RECORD_OTHER_BOOK) {
        read_other_book(book->document, data);
    } else if (kind == RECORD_HYPERLINK) {
        links_find_wide(book->document, "link", data);
    } else if (bytes_find(data, "://", 3).left || bytes_find(data, ":\0/\0/", 5).left) {
        buffer_add(&book->strings, data.data, data.left);
    }
}

static void finish(struct workbook *book)
{
    struct buffer text = {0};

    if (book->has_macro_sheet)
        document_add_active(book->document, "xlm", "a macro sheet", buffer_cursor(&book->macros));
    links_find(book->document, "code", buffer_cursor(&book->macros));
    bytes_list_strings(&text, buffer_cursor(&book->strings));
    document_add_text(book->document, buffer_cursor(&text));
    pictures_find(book->document, buffer_cursor(&book->pictures));
    buffer_free(&text);
    buffer_free(&book->macros);
    buffer_free(&book->strings);
    buffer_free(&book->pictures);
}

/* The cipher runs over the whole stream, but the records' headers and each sheet's first record stay clear.
 */
void office_read_excel(struct document *document, struct cursor workbook)
{
    struct workbook book = {.document = document};
    struct buffer decrypted = {0};
    struct rc4_key key;

    for (size_t at = 0; at + 4 <= workbook.left; at += 4 + cursor_little(workbook, at + 2, 2)) {
        size_t kind = cursor_little(workbook, at, 2);
        struct cursor data =
            cursor_first(cursor_from(decrypted.length ? buffer_cursor(&decrypted) : workbook, at + 4),
                         cursor_little(workbook, at + 2, 2));

        if (kind == RECORD_START) {
            book.is_in_macro_sheet = cursor_little(workbook, at + 6, 2) == MACRO_SHEET;
            book.has_macro_sheet |= book.is_in_macro_sheet;
        } else if (kind != RECORD_PASSWORD) {
            take_record(&book, kind, data);
        } else if (!decrypted.length && rc4_key_find(document, cursor_from(data, 2), &key)) {
            buffer_add(&decrypted, workbook.data, workbook.left);
            rc4_key_decrypt(&key, &decrypted, 1024);
        } else {
            break;
        }
    }
    if ((cursor_little(workbook, 0, 2) & 0xff) != (RECORD_START & 0xff))
        document_note_unread(document, "it is damaged (its workbook has no start)");
    finish(&book);
    buffer_free(&decrypted);
}
