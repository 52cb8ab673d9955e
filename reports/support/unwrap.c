#include "reports/support/unwrap.h"

#include <archive.h>
#include <ctype.h>
#include <glib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "common/limits.h"
#include "common/memory.h"

#define SHORTEST_RUN 12        /* digits */
#define BLOCK_BYTES (64 * KIB) /* also what each try at decompressing costs of the budget */
#define ZIP_HEADER_BYTES 30

struct unwrapping {
    size_t *budget;
    unwrap_visitor *visit;
    void *context;
    bool ran_out;
};

struct layer {
    struct cursor bytes;
    const char *encoding;
    int depth;
};

static void search(struct unwrapping *unwrapping, struct layer layer);

static bool spend(struct unwrapping *unwrapping, size_t bytes)
{
    unwrapping->ran_out |= bytes > *unwrapping->budget;
    *unwrapping->budget -= MIN(bytes, *unwrapping->budget);
    return !unwrapping->ran_out;
}

/* Frees what was decoded. */
static void descend(struct unwrapping *unwrapping, struct layer outer, const char *name,
                    struct buffer *decoded)
{
    char *encoding = xasprintf("%s%s%s", outer.encoding, *outer.encoding ? ", " : "", name);

    if (decoded->length)
        search(unwrapping, (struct layer){buffer_cursor(decoded), encoding, outer.depth + 1});
    free(encoding);
    buffer_free(decoded);
}

/* Digits come in groups that make whole bytes. Where a group starts is not known, so each place is tried. */
static const struct base {
    const char *name, *digits, *other_digits;
    unsigned bits, group;
} bases[] = {{"hex", "0123456789abcdef", "0123456789ABCDEF", 4, 2},
             {"base32", "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", "abcdefghijklmnopqrstuvwxyz234567", 5, 8},
             {"base64", "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/",
              "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_", 6, 4}};

#define NO_DIGIT 0xff

/* The values of each long run of digits, with NO_DIGIT after it. Line ends and escapes do not end a run. */
static void gather_runs(const struct base *base, struct cursor bytes, struct buffer *runs)
{
    uint8_t values[UINT8_MAX + 1], *all = xcalloc(bytes.left + 1, 1);
    size_t start = 0, end = 0;

    memset(values, NO_DIGIT, sizeof values);
    for (uint8_t value = 0; base->digits[value]; value++)
        values[(uint8_t)base->digits[value]] = values[(uint8_t)base->other_digits[value]] = value;
    for (size_t i = 0; i <= bytes.left; i++) {
        uint8_t byte = i < bytes.left ? bytes.data[i] : 0;

        if (values[byte] != NO_DIGIT) {
            all[end++] = values[byte];
        } else if (byte == '\\') {
            i += i + 1 < bytes.left && bytes.data[i + 1] && strchr("nrx", bytes.data[i + 1]);
        } else if (byte != '\n' && byte != '\r' && (byte != ' ' || base->bits != 4)) {
            all[end] = NO_DIGIT;
            start = end = end - start < SHORTEST_RUN ? start : end + 1;
        }
    }
    buffer_add(runs, all, start);
    free(all);
}

static void decode_runs(const struct base *base, struct cursor runs, size_t skipped, struct buffer *decoded)
{
    uint8_t *bytes = xcalloc(runs.left + 1, 1), *end = bytes;
    unsigned held = 0, bits = 0;

    for (size_t i = skipped; i < runs.left; i++) {
        if (runs.data[i] == NO_DIGIT) {
            i += skipped;
            bits = 0;
            continue;
        }
        held = held << base->bits | runs.data[i];
        bits += base->bits;
        if (bits >= 8)
            *end++ = (uint8_t)(held >> (bits -= 8));
    }
    buffer_add(decoded, bytes, (size_t)(end - bytes));
    free(bytes);
}

static void undo_bases(struct unwrapping *unwrapping, struct layer layer)
{
    for (const struct base *base = bases; base < bases + COUNT_OF(bases); base++) {
        struct buffer runs = {0}, decoded = {0};

        gather_runs(base, layer.bytes, &runs);
        for (size_t skipped = 0; runs.length && skipped < base->group && !unwrapping->ran_out; skipped++) {
            decode_runs(base, buffer_cursor(&runs), skipped, &decoded);
            descend(unwrapping, layer, base->name, &decoded);
        }
        buffer_free(&runs);
    }
}

/* Random bytes have a few such escapes by chance, so there must be more than that. */
static void undo_percents(struct unwrapping *unwrapping, struct layer layer)
{
    const uint8_t *text = layer.bytes.data;
    uint8_t *bytes = xcalloc(layer.bytes.left, 1), *end = bytes;
    struct buffer decoded = {0};

    for (size_t i = 0; i < layer.bytes.left; i++) {
        bool is_escape =
            text[i] == '%' && i + 2 < layer.bytes.left && isxdigit(text[i + 1]) && isxdigit(text[i + 2]);

        *end++ = is_escape ? (uint8_t)(g_ascii_xdigit_value((char)text[i + 1]) << 4 |
                                       g_ascii_xdigit_value((char)text[i + 2]))
                           : text[i];
        i += is_escape ? 2 : 0;
    }
    if (layer.bytes.left - (size_t)(end - bytes) > layer.bytes.left / 1000)
        buffer_add(&decoded, bytes, (size_t)(end - bytes));
    free(bytes);
    descend(unwrapping, layer, "URL encoding", &decoded);
}

static void inflate_with(int window_bits, struct cursor bytes, struct buffer *decoded)
{
    z_stream stream = {.next_in = bytes.data, .avail_in = (uInt)MIN(bytes.left, UINT_MAX)};
    uint8_t block[BLOCK_BYTES];

    for (int result = inflateInit2(&stream, window_bits);
         result == Z_OK && decoded->length < LIMIT_UNWRAPPED_PART_BYTES;) {
        stream.next_out = block;
        stream.avail_out = sizeof block;
        result = inflate(&stream, Z_SYNC_FLUSH);
        buffer_add(decoded, block, sizeof block - stream.avail_out);
    }
    inflateEnd(&stream);
}

/* The 32 has zlib tell its own header from gzip's. */
static void undo_deflate(struct cursor bytes, struct buffer *decoded)
{
    inflate_with(MAX_WBITS + 32, bytes, decoded);
}

/* The member's header ends with the lengths of its name and of its extra field. */
static void undo_zip(struct cursor bytes, struct buffer *decoded)
{
    inflate_with(
        -MAX_WBITS,
        cursor_from(bytes, ZIP_HEADER_BYTES + cursor_little(bytes, 26, 2) + cursor_little(bytes, 28, 2)),
        decoded);
}

/* libarchive loses a whole block to an error, so anything after the stream's end may cost its last one. */
static void undo_other(struct cursor bytes, struct buffer *decoded)
{
    struct archive *archive = archive_read_new();
    struct archive_entry *entry;
    uint8_t block[BLOCK_BYTES];

    archive_read_support_filter_xz(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_format_raw(archive);
    if (archive_read_open_memory(archive, bytes.data, bytes.left) == ARCHIVE_OK &&
        archive_filter_count(archive) > 1 && archive_read_next_header(archive, &entry) == ARCHIVE_OK)
        for (la_ssize_t count; decoded->length < LIMIT_UNWRAPPED_PART_BYTES &&
                               (count = archive_read_data(archive, block, sizeof block)) > 0;)
            buffer_add(decoded, block, (size_t)count);
    archive_read_free(archive);
}

static const struct compression {
    const char *name, *magic;
    void (*undo)(struct cursor bytes, struct buffer *decoded);
} compressions[] = {{"gzip", "\x1f\x8b\x08", undo_deflate},  {"zlib", "\x78\x9c", undo_deflate},
                    {"zlib", "\x78\xda", undo_deflate},      {"zip", "PK\x03\x04", undo_zip},
                    {"xz", "\xfd\x37zXZ", undo_other},       {"bzip2", "BZh9", undo_other},
                    {"zstd", "\x28\xb5\x2f\xfd", undo_other}};

static void undo_compression(struct unwrapping *unwrapping, struct layer layer,
                             const struct compression *kind)
{
    struct cursor rest = layer.bytes;
    struct buffer decoded = {0};

    for (const uint8_t *start; (start = memmem(rest.data, rest.left, kind->magic, strlen(kind->magic))) &&
                               spend(unwrapping, BLOCK_BYTES);
         rest = cursor_from(rest, 1)) {
        rest = cursor_from(rest, (size_t)(start - rest.data));
        kind->undo(rest, &decoded);

        bool is_cut = decoded.length >= LIMIT_UNWRAPPED_PART_BYTES;

        descend(unwrapping, layer, kind->name, &decoded);
        unwrapping->ran_out |= is_cut;
    }
}

static void search(struct unwrapping *unwrapping, struct layer layer)
{
    if (!layer.bytes.left || !spend(unwrapping, layer.bytes.left))
        return;
    unwrapping->visit(unwrapping->context, layer.bytes, layer.encoding);
    if (layer.depth == LIMIT_UNWRAPPING)
        return;
    for (size_t i = 0; i < COUNT_OF(compressions); i++)
        undo_compression(unwrapping, layer, &compressions[i]);
    undo_percents(unwrapping, layer);
    undo_bases(unwrapping, layer);
}

bool unwrap(struct cursor bytes, size_t *budget, unwrap_visitor *visit, void *context)
{
    struct unwrapping unwrapping = {.visit = visit, .context = context};

    unwrapping.budget = budget;
    search(&unwrapping, (struct layer){bytes, "", 0});
    return !unwrapping.ran_out;
}
