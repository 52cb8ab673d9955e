#include "capture/decode/quic.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <string.h>

#include "common/limits.h"
#include "common/memory.h"

#define LONG_HEADER 0xc0U
#define LEAST_OPENING_BYTES 1200
#define MOST_DATAGRAMS 16
#define LONGEST_HANDSHAKE (16 * KIB)
#define NO_VERSION "\x1a\x2a\x3a\x4a" /* of the form that RFC 9000 reserves */
#define SAMPLE_BYTES 16
#define TAG_BYTES 16
#define NONCE_BYTES 12

enum {
    FRAME_PADDING,
    FRAME_PING,
    FRAME_ACK,
    FRAME_ACK_WITH_COUNTS,
    FRAME_CRYPTO = 6
};

static const struct version {
    uint32_t number, initial_type;
    const char *label, *salt;
} versions[] = {
    {1, 0, "quic", "\x38\x76\x2c\xf7\xf5\x59\x34\xb3\x4d\x17\x9a\xe6\xa4\xc8\x0c\xad\xcc\xbb\x7f\x0a"},
    {0x6b3343cf, 1, "quicv2",
     "\x0d\xed\xe3\xde\xf7\x00\xa6\xdb\x81\x93\x81\xbe\x6e\x26\x9d\xcb\xf9\xbd\x2e\xd9"}};

#define SALT_BYTES 20

struct long_header {
    uint32_t first, version;
    struct cursor destination, source;
};

struct secret {
    uint8_t bytes[32];
};

struct assembly {
    uint8_t bytes[LONGEST_HANDSHAKE];
    bool has[LONGEST_HANDSHAKE];
    struct cursor first_destination; /* the keys follow from it, even after the server has chosen another */
};

static bool take_long_header(struct cursor *bytes, struct long_header *header)
{
    return cursor_take_number(bytes, 1, &header->first) && (header->first & 0x80) &&
           cursor_take_number(bytes, 4, &header->version) &&
           cursor_take_counted(bytes, 1, &header->destination) &&
           cursor_take_counted(bytes, 1, &header->source);
}

static const struct version *version_of_opening(const struct long_header *header)
{
    for (const struct version *version = versions; version < versions + COUNT_OF(versions); version++)
        if (version->number == header->version && (header->first >> 4 & 3) == version->initial_type)
            return version;
    return NULL;
}

static bool take_varying(struct cursor *bytes, uint64_t *number)
{
    size_t width = bytes->left ? 1U << (*bytes->data >> 6) : 1;
    const uint8_t *digits = cursor_take(bytes, width);

    *number = digits ? *digits & 0x3f : 0;
    for (size_t i = 1; digits && i < width; i++)
        *number = *number << 8 | digits[i];
    return digits != NULL;
}

static struct secret sign(const void *key, size_t key_length, struct cursor text)
{
    struct secret secret = {{0}};

    HMAC(EVP_sha256(), key, (int)key_length, text.data, text.left, secret.bytes, NULL);
    return secret;
}

/* HKDF-Expand-Label of TLS 1.3, for no more than one block. */
static struct secret expand(const struct secret *secret, const char *label, const char *suffix, int length)
{
    struct buffer info = {0};

    buffer_printf(&info, "%c%c%ctls13 %s %s%c%c", 0, length,
                  (int)(strlen("tls13  ") + strlen(label) + strlen(suffix)), label, suffix, 0, 1);

    struct secret expanded = sign(secret->bytes, sizeof secret->bytes, buffer_cursor(&info));

    buffer_free(&info);
    return expanded;
}

static bool encrypt_sample(const struct secret *key, const uint8_t *sample, uint8_t *mask)
{
    EVP_CIPHER_CTX *cipher = EVP_CIPHER_CTX_new();
    bool ok = cipher && EVP_EncryptInit(cipher, EVP_aes_128_ecb(), key->bytes, NULL) &&
              EVP_EncryptUpdate(cipher, mask, &(int){0}, sample, SAMPLE_BYTES);

    EVP_CIPHER_CTX_free(cipher);
    return ok;
}

/* Decrypts in place. `header` is the length up to the packet's number. Returns the frames, or nothing. */
static struct cursor unprotect(const struct version *version, struct cursor destination,
                               struct buffer *packet, size_t header)
{
    struct secret initial = sign(version->salt, SALT_BYTES, destination),
                  client = expand(&initial, "client", "in", 32),
                  key = expand(&client, version->label, "key", 16),
                  nonce = expand(&client, version->label, "iv", NONCE_BYTES),
                  guard = expand(&client, version->label, "hp", 16);
    uint8_t mask[2 * SAMPLE_BYTES], *bytes = packet->data;

    if (packet->length < header + 4 + SAMPLE_BYTES || !encrypt_sample(&guard, bytes + header + 4, mask))
        return (struct cursor){0};
    *bytes ^= *mask & 0x0f;

    size_t width = (*bytes & 3U) + 1, start = header + width, length = packet->length - start - TAG_BYTES;

    for (size_t i = 0; i < width; i++)
        nonce.bytes[NONCE_BYTES - width + i] ^= bytes[header + i] ^= mask[1 + i];

    EVP_CIPHER_CTX *cipher = EVP_CIPHER_CTX_new();
    bool ok = cipher && EVP_DecryptInit(cipher, EVP_aes_128_gcm(), key.bytes, nonce.bytes) &&
              EVP_DecryptUpdate(cipher, NULL, &(int){0}, bytes, (int)start) &&
              EVP_DecryptUpdate(cipher, bytes + start, &(int){0}, bytes + start, (int)length) &&
              EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_GCM_SET_TAG, TAG_BYTES, bytes + start + length) &&
              EVP_DecryptFinal(cipher, mask, &(int){0}) > 0;

    EVP_CIPHER_CTX_free(cipher);
    return (struct cursor){bytes + start, ok ? length : 0};
}

static bool skip_acknowledgement(struct cursor *frames, bool has_counts)
{
    uint64_t largest, delay, ranges, ignored;
    bool ok = take_varying(frames, &largest) && take_varying(frames, &delay) && take_varying(frames, &ranges);

    for (uint64_t i = 0; ok && i < 1 + 2 * ranges + 3 * has_counts; i++)
        ok = take_varying(frames, &ignored);
    return ok;
}

/* Browsers cut the handshake into pieces, and shuffle them. */
static void take_frames(struct assembly *assembly, struct cursor frames)
{
    for (uint64_t type, offset, length; take_varying(&frames, &type);) {
        const uint8_t *piece;

        if (type == FRAME_PADDING || type == FRAME_PING ||
            ((type == FRAME_ACK || type == FRAME_ACK_WITH_COUNTS) &&
             skip_acknowledgement(&frames, type != FRAME_ACK)))
            continue;
        if (type != FRAME_CRYPTO || !take_varying(&frames, &offset) || !take_varying(&frames, &length) ||
            offset + length > LONGEST_HANDSHAKE || !(piece = cursor_take(&frames, length)))
            return;
        memcpy(assembly->bytes + offset, piece, length);
        memset(assembly->has + offset, true, length);
    }
}

static bool take_packet(struct assembly *assembly, struct cursor *datagram)
{
    struct cursor rest = *datagram;
    const struct version *version;
    struct long_header header;
    struct buffer packet = {0};
    uint64_t token_length, length;

    if (!take_long_header(&rest, &header) || !(version = version_of_opening(&header)) ||
        !take_varying(&rest, &token_length) || !cursor_take(&rest, token_length) ||
        !take_varying(&rest, &length) || length > rest.left)
        return false;

    size_t header_length = datagram->left - rest.left;

    if (!assembly->first_destination.data)
        assembly->first_destination = header.destination;
    buffer_add(&packet, cursor_take(datagram, header_length + length), header_length + length);
    take_frames(assembly, unprotect(version, assembly->first_destination, &packet, header_length));
    buffer_free(&packet);
    return true;
}

void quic_read_handshake(const struct stream *datagrams, struct buffer *handshake)
{
    if (!datagrams->parts || stream_part(datagrams, 0).left < LEAST_OPENING_BYTES)
        return;

    struct assembly *assembly = xcalloc(1, sizeof *assembly);
    size_t length = 0;

    for (size_t i = 0; i < datagrams->parts && i < MOST_DATAGRAMS; i++)
        for (struct cursor datagram = stream_part(datagrams, i); take_packet(assembly, &datagram);)
            continue;
    while (length < LONGEST_HANDSHAKE && assembly->has[length])
        length++;
    buffer_add(handshake, assembly->bytes, length);
    free(assembly);
}

static void add_counted(struct buffer *bytes, struct cursor part)
{
    buffer_add(bytes, &(uint8_t){(uint8_t)part.left}, 1);
    buffer_add(bytes, part.data, part.left);
}

bool quic_write_refusal(struct cursor datagram, struct buffer *refusal)
{
    struct long_header header;

    if (datagram.left < LEAST_OPENING_BYTES || !take_long_header(&datagram, &header) ||
        !version_of_opening(&header))
        return false;
    buffer_add(refusal, (const uint8_t[]){LONG_HEADER, 0, 0, 0, 0}, 5);
    add_counted(refusal, header.source);
    add_counted(refusal, header.destination);
    buffer_add_text(refusal, NO_VERSION);
    return true;
}

bool quic_is_refusal(struct cursor datagram)
{
    struct long_header header;

    return take_long_header(&datagram, &header) && !header.version;
}
