#include "capture/decode/tls.h"

#include <ctype.h>
#include <openssl/ssl.h>
#include <stdio.h>
#include <string.h>

#include "common/limits.h"
#include "common/memory.h"

#define LONGEST_PREAMBLE (4 * KIB)
#define LONGEST_HELLO (64 * KIB)
#define ENCRYPTED_ALERT_BYTES 19 /* in TLS 1.3: two bytes, the true type, and the tag */

struct hello_parts {
    uint32_t version;
    struct cursor ciphers;
    struct buffer extensions; /* their types, two bytes each */
    struct cursor name, groups, formats, signatures, protocols, versions;
    bool has_name;
};

static bool take_record(struct cursor *records, uint32_t *type, struct cursor *body)
{
    return cursor_take_number(records, 1, type) && cursor_take(records, 2) &&
           cursor_take_counted(records, 2, body);
}

const uint8_t *tls_find(struct cursor sent)
{
    const uint8_t *line_end = memmem(sent.data, cursor_first(sent, LONGEST_PREAMBLE).left, "\n\x16\x03", 3);

    if (sent.left >= 2 && sent.data[0] == SSL3_RT_HANDSHAKE && sent.data[1] == SSL3_VERSION_MAJOR)
        return sent.data;
    return line_end ? line_end + 1 : NULL;
}

/* RFC 8701: values that clients throw in at random. */
static bool is_grease(uint32_t value)
{
    return (value & 0x0f0f) == 0x0a0a && value >> 8 == (value & 0xff);
}

static void take_extension(struct hello_parts *parts, uint32_t type, struct cursor body)
{
    struct cursor names;

    buffer_add(&parts->extensions, (uint8_t[]){(uint8_t)(type >> 8), (uint8_t)type}, 2);
    parts->has_name |= type == TLSEXT_TYPE_server_name;
    if (type == TLSEXT_TYPE_server_name && cursor_take_counted(&body, 2, &names) && cursor_take(&names, 1))
        cursor_take_counted(&names, 2, &parts->name);
    else if (type == TLSEXT_TYPE_supported_groups)
        cursor_take_counted(&body, 2, &parts->groups);
    else if (type == TLSEXT_TYPE_ec_point_formats)
        cursor_take_counted(&body, 1, &parts->formats);
    else if (type == TLSEXT_TYPE_signature_algorithms)
        cursor_take_counted(&body, 2, &parts->signatures);
    else if (type == TLSEXT_TYPE_application_layer_protocol_negotiation)
        cursor_take_counted(&body, 2, &parts->protocols);
    else if (type == TLSEXT_TYPE_supported_versions)
        cursor_take_counted(&body, 1, &parts->versions);
}

static bool split_hello(struct cursor handshake, struct hello_parts *parts)
{
    struct cursor hello, skipped, extensions = {0}, body;
    uint32_t type;

    if (!cursor_take_number(&handshake, 1, &type) || type != SSL3_MT_CLIENT_HELLO ||
        !cursor_take_counted(&handshake, 3, &hello) || !cursor_take_number(&hello, 2, &parts->version) ||
        !cursor_take(&hello, SSL3_RANDOM_SIZE) || !cursor_take_counted(&hello, 1, &skipped) ||
        !cursor_take_counted(&hello, 2, &parts->ciphers) || !cursor_take_counted(&hello, 1, &skipped))
        return false;
    cursor_take_counted(&hello, 2, &extensions);
    while (cursor_take_number(&extensions, 2, &type) && cursor_take_counted(&extensions, 2, &body))
        take_extension(parts, type, body);
    return true;
}

static void add_decimals(struct buffer *text, struct cursor list, size_t width)
{
    const char *separator = "";

    buffer_add_text(text, ",");
    for (uint32_t value; cursor_take_number(&list, width, &value);) {
        if (!is_grease(value)) {
            buffer_printf(text, "%s%u", separator, value);
            separator = "-";
        }
    }
}

static struct digest ja3_of(const struct hello_parts *parts)
{
    struct buffer text = {0};

    buffer_printf(&text, "%u", parts->version);
    add_decimals(&text, parts->ciphers, 2);
    add_decimals(&text, buffer_cursor(&parts->extensions), 2);
    add_decimals(&text, parts->groups, 2);
    add_decimals(&text, parts->formats, 1);

    struct digest digest = digest_with("MD5", text.data, text.length);

    buffer_free(&text);
    return digest;
}

enum listing {
    AS_SENT,
    SORTED,
    SORTED_EXTENSIONS /* without the name and the protocols, which JA4 has elsewhere */
};

/* Returns how many values the list has, up to the 99 that JA4 can say. */
static unsigned add_hexadecimals(struct buffer *text, struct cursor list, enum listing listing)
{
    struct strings values = {0};
    unsigned count = 0;

    for (uint32_t value; cursor_take_number(&list, 2, &value);) {
        count += !is_grease(value) && count < 99;
        if (!is_grease(value) &&
            (listing != SORTED_EXTENSIONS || (value != TLSEXT_TYPE_server_name &&
                                              value != TLSEXT_TYPE_application_layer_protocol_negotiation)))
            strings_add(&values, "%04x", value);
    }
    if (listing != AS_SENT)
        strings_sort(&values);
    for (size_t i = 0; i < values.count; i++)
        buffer_printf(text, "%s%s", i ? "," : "", values.items[i]);
    strings_free(&values);
    return count;
}

static const char *ja4_version(const struct hello_parts *parts)
{
    static const char *const names[] = {"s3", "10", "11", "12", "13"};
    struct cursor offered = parts->versions;
    uint32_t highest = offered.left ? 0 : parts->version;

    for (uint32_t value; cursor_take_number(&offered, 2, &value);)
        highest = !is_grease(value) && value > highest ? value : highest;
    return highest - SSL3_VERSION < COUNT_OF(names) ? names[highest - SSL3_VERSION] : "00";
}

static void put_ja4_protocol(char ends[2], struct cursor protocols)
{
    static const char digits[] = "0123456789abcdef";
    struct cursor name;

    if (!cursor_take_counted(&protocols, 1, &name) || !name.left)
        return;

    uint8_t first = name.data[0], last = name.data[name.left - 1];
    bool plain = isalnum(first) && isalnum(last);

    ends[0] = (char)(plain ? first : digits[first >> 4]);
    ends[1] = (char)(plain ? last : digits[last & 15]);
}

static struct digest ja4_hash(const struct buffer *text)
{
    return text->length ? digest_with("SHA256", text->data, text->length) : (struct digest){"000000000000"};
}

/* FoxIO's JA4. `transport` is its first letter. */
static void put_ja4(struct tls_hello *hello, const struct hello_parts *parts, char transport)
{
    struct buffer ciphers = {0}, extensions = {0};
    unsigned cipher_count = add_hexadecimals(&ciphers, parts->ciphers, SORTED);
    unsigned extension_count =
        add_hexadecimals(&extensions, buffer_cursor(&parts->extensions), SORTED_EXTENSIONS);
    char protocol[] = "00";

    if (parts->signatures.left) {
        buffer_add_text(&extensions, "_");
        add_hexadecimals(&extensions, parts->signatures, AS_SENT);
    }
    put_ja4_protocol(protocol, parts->protocols);
    snprintf(hello->ja4, sizeof hello->ja4, "%c%.2s%c%02u%02u%s_%.12s_%.12s", transport, ja4_version(parts),
             parts->has_name ? 'd' : 'i', cipher_count % 100, extension_count % 100, protocol,
             ja4_hash(&ciphers).hex, ja4_hash(&extensions).hex);
    buffer_free(&extensions);
    buffer_free(&ciphers);
}

static bool read_hello(struct cursor handshake, char transport, struct tls_hello *hello)
{
    struct hello_parts parts = {0};
    bool ok = split_hello(handshake, &parts);

    if (ok) {
        hello->name = parts.name.left ? xasprintf("%.*s", (int)parts.name.left, parts.name.data) : NULL;
        hello->ja3 = ja3_of(&parts);
        put_ja4(hello, &parts, transport);
    }
    buffer_free(&parts.extensions);
    return ok;
}

bool tls_read_hello(struct cursor records, struct tls_hello *hello)
{
    struct buffer handshake = {0};
    struct cursor body;
    uint32_t type;

    while (handshake.length < LONGEST_HELLO && take_record(&records, &type, &body) &&
           type == SSL3_RT_HANDSHAKE)
        buffer_add(&handshake, body.data, body.left);

    bool ok = read_hello(buffer_cursor(&handshake), 't', hello);

    buffer_free(&handshake);
    return ok;
}

bool tls_read_quic_hello(struct cursor handshake, struct tls_hello *hello)
{
    return read_hello(handshake, 'q', hello);
}

bool tls_alert_is_about_certificate(unsigned description)
{
    return (description >= SSL_AD_BAD_CERTIFICATE && description <= SSL_AD_CERTIFICATE_UNKNOWN) ||
           description == SSL_AD_UNKNOWN_CA;
}

/* In TLS 1.3 the client's first encrypted record is its Finished, so one of an alert's size is a refusal. */
const char *tls_judge(struct cursor records, bool answered)
{
    struct cursor body;
    uint32_t type;

    while (answered && take_record(&records, &type, &body)) {
        if (type == SSL3_RT_ALERT && body.left == 2)
            return tls_alert_is_about_certificate(body.data[1]) ? TLS_REJECTED : TLS_FAILED;
        if (type == SSL3_RT_APPLICATION_DATA)
            return body.left == ENCRYPTED_ALERT_BYTES ? TLS_FAILED : TLS_COMPLETED;
    }
    return answered ? TLS_ABANDONED : TLS_UNANSWERED;
}
