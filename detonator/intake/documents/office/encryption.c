/* Opens a document with the passwords that are known, [MS-OFFCRYPTO]. */
#define OPENSSL_SUPPRESS_DEPRECATED /* RC4's other interface needs a module, which the jail lacks */
#include <openssl/evp.h>
#include <openssl/rc4.h>
#include <string.h>
#include <time.h>

#include "common/limits.h"
#include "common/text.h"
#include "detonator/intake/documents/office/office.h"
#include "detonator/intake/documents/parts/markup.h"

#define BUILT_IN_PASSWORD "VelvetSweatshop" /* Excel tries it without asking */
#define LOCKED "it is encrypted, and no password opens it"
#define UNKNOWN_CIPHER "it is encrypted in a way that cannot be opened here"
#define BLOCK_BYTES 16
#define SEGMENT_BYTES 4096
#define STANDARD_SPINS 50000
#define MOST_SPINS 1000000

struct hash {
    uint8_t bytes[EVP_MAX_MD_SIZE];
    unsigned length;
};

#define CURSOR(hash) ((struct cursor){(hash).bytes, (hash).length})
#define NUMBER(value) ((struct cursor){(const uint8_t *)&(uint32_t){(uint32_t)(value)}, 4})

static struct hash hash_both(const EVP_MD *kind, struct cursor first, struct cursor second)
{
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    struct hash hash = {0};

    EVP_DigestInit_ex(context, kind, NULL);
    EVP_DigestUpdate(context, first.data, first.left);
    EVP_DigestUpdate(context, second.data, second.left);
    EVP_DigestFinal_ex(context, hash.bytes, &hash.length);
    EVP_MD_CTX_free(context);
    return hash;
}

static struct hash hash_password(const EVP_MD *kind, struct cursor salt, const char *password, size_t spins)
{
    glong count = 0;
    gunichar2 *wide = g_utf8_to_utf16(password, -1, NULL, &count, NULL);
    struct hash hash = hash_both(kind, salt, (struct cursor){(const uint8_t *)wide, 2 * (size_t)count});

    for (size_t i = 0; i < spins; i++)
        hash = hash_both(kind, NUMBER(i), CURSOR(hash));
    g_free(wide);
    return hash;
}

/* The passwords in their order, and then NULL. Half of the document's time is left for reading it. */
static const char *password_at(const struct document *document, size_t index)
{
    if (index && clock() > LIMIT_DOCUMENT_SECONDS * CLOCKS_PER_SEC / 2)
        return NULL;
    return index ? document->passwords[index - 1] : BUILT_IN_PASSWORD;
}

/* The layout that the standard encryption and RC4 with CryptoAPI share. */
struct verifier {
    struct cursor salt, value, hash;
    size_t key_bytes;
};

static struct verifier read_verifier(struct cursor info)
{
    struct cursor rest = cursor_from(info, 16 + cursor_little(info, 8, 4));

    return (struct verifier){cursor_first(rest, 16), cursor_first(cursor_from(rest, 16), 16),
                             cursor_from(rest, 36), cursor_little(info, 28, 4) / 8 ?: 5};
}

static void start_rc4(const struct rc4_key *key, size_t block, RC4_KEY *cipher)
{
    struct hash hash = hash_both(key->uses_sha1 ? EVP_sha1() : EVP_md5(),
                                 (struct cursor){key->base, key->uses_sha1 ? 20 : 5}, NUMBER(block));

    memset(hash.bytes + key->length, 0, sizeof hash.bytes - key->length);
    RC4_set_key(cipher, key->length == 5 ? 16 : (int)key->length, hash.bytes);
}

void rc4_key_decrypt(const struct rc4_key *key, struct buffer *stream, size_t block_bytes)
{
    RC4_KEY cipher;

    for (size_t at = 0; at < stream->length; at += block_bytes) {
        start_rc4(key, at / block_bytes, &cipher);
        RC4(&cipher, MIN(block_bytes, stream->length - at), stream->data + at, stream->data + at);
    }
}

static bool try_rc4(const struct verifier *verifier, const char *password, struct rc4_key *key)
{
    const EVP_MD *kind = key->uses_sha1 ? EVP_sha1() : EVP_md5();
    struct hash hash =
        hash_password(kind, cursor_first(verifier->salt, key->uses_sha1 ? 16 : 0), password, 0);
    struct buffer bytes = {0};

    for (int i = 0; !key->uses_sha1 && i < 16; i++) {
        buffer_add(&bytes, hash.bytes, 5);
        buffer_add(&bytes, verifier->salt.data, verifier->salt.left);
    }
    if (!key->uses_sha1)
        hash = hash_both(kind, buffer_cursor(&bytes), (struct cursor){0});
    memcpy(key->base, hash.bytes, sizeof key->base);
    buffer_clear(&bytes);
    buffer_add(&bytes, verifier->value.data, BLOCK_BYTES);
    buffer_add(&bytes, verifier->hash.data, BLOCK_BYTES);
    rc4_key_decrypt(key, &bytes, bytes.length);
    hash = hash_both(kind, (struct cursor){bytes.data, BLOCK_BYTES}, (struct cursor){0});

    bool fits = memcmp(hash.bytes, bytes.data + BLOCK_BYTES, BLOCK_BYTES) == 0;

    buffer_free(&bytes);
    return fits;
}

bool rc4_key_find(struct document *document, struct cursor header, struct rc4_key *key)
{
    bool uses_sha1 = cursor_little(header, 2, 2) == 2;
    struct verifier verifier = uses_sha1
                                   ? read_verifier(header)
                                   : (struct verifier){cursor_first(cursor_from(header, 4), 16),
                                                       cursor_from(header, 20), cursor_from(header, 36), 16};
    bool is_known = (uses_sha1 || cursor_little(header, 0, 4) == 0x10001) &&
                    verifier.hash.left >= BLOCK_BYTES && verifier.key_bytes <= 16;
    const char *password;

    *key = (struct rc4_key){.length = verifier.key_bytes, .uses_sha1 = uses_sha1};
    for (size_t i = 0; is_known && (password = password_at(document, i)); i++)
        if (try_rc4(&verifier, password, key))
            return document_tell_text(document, "password", password), true;
    document_note_unread(document, is_known ? LOCKED : UNKNOWN_CIPHER);
    return false;
}

/* In CBC mode if there is a vector, and else in ECB. */
static void add_decrypted(struct buffer *plain, struct cursor key, const uint8_t *vector, struct cursor bytes)
{
    char *name = xasprintf("AES-%zu-%s", 8 * key.left, vector ? "CBC" : "ECB");
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    uint8_t *block = xcalloc(bytes.left + BLOCK_BYTES, 1);
    int length = 0;

    if (EVP_get_cipherbyname(name) &&
        EVP_DecryptInit_ex(context, EVP_get_cipherbyname(name), NULL, key.data, vector) &&
        EVP_CIPHER_CTX_set_padding(context, 0) &&
        EVP_DecryptUpdate(context, block, &length, bytes.data, (int)bytes.left))
        buffer_add(plain, block, (size_t)length);
    free(block);
    EVP_CIPHER_CTX_free(context);
    free(name);
}

/* The first block of `check` is a value, and its hash follows. */
static bool is_verified(const EVP_MD *kind, struct buffer *check)
{
    struct hash hash = hash_both(kind, cursor_first(buffer_cursor(check), BLOCK_BYTES), (struct cursor){0});
    bool fits = check->length >= BLOCK_BYTES + hash.length &&
                memcmp(buffer_text(check) + BLOCK_BYTES, hash.bytes, hash.length) == 0;

    buffer_free(check);
    return fits;
}

static bool try_standard(struct cursor info, const EVP_MD *sha1, const char *password, struct cursor package,
                         struct buffer *plain)
{
    struct verifier verifier = read_verifier(info);
    struct hash hash = hash_password(sha1, verifier.salt, password, STANDARD_SPINS);
    struct buffer check = {0};
    uint8_t key[40], padded[64];

    hash = hash_both(sha1, CURSOR(hash), NUMBER(0));
    for (size_t half = 0; half < 2; half++) {
        for (size_t i = 0; i < sizeof padded; i++)
            padded[i] = (half ? 0x5c : 0x36) ^ hash.bytes[i];
        memcpy(key + 20 * half,
               hash_both(sha1, (struct cursor){padded, sizeof padded}, (struct cursor){0}).bytes, 20);
    }

    struct cursor used = {key, MIN(verifier.key_bytes, 32)};

    add_decrypted(&check, used, NULL, verifier.value);
    add_decrypted(&check, used, NULL, cursor_first(verifier.hash, 32));
    if (!is_verified(sha1, &check))
        return false;
    add_decrypted(plain, used, NULL, package);
    return true;
}

/* The attributes of the two elements that describe the agile encryption. */
struct agile {
    struct strings data, key;
};

static void take_element(void *context, const char *name, const struct strings *attributes)
{
    struct agile *agile = context;
    struct strings *kept = text_is(name, "keyData")        ? &agile->data
                           : text_is(name, "encryptedKey") ? &agile->key
                                                           : NULL;

    for (size_t i = 0; kept && i < attributes->count; i++)
        strings_add(kept, "%s", attributes->items[i]);
}

static size_t number_of(const struct strings *attributes, const char *name)
{
    return strtoul(markup_attribute(attributes, name), NULL, 10);
}

static struct hash decoded(const struct strings *attributes, const char *name)
{
    struct buffer bytes = {0};
    struct hash value = {0};

    bytes_add_base64(&bytes, cursor_of_text(markup_attribute(attributes, name)));
    value.length = (unsigned)MIN(bytes.length, sizeof value.bytes);
    memcpy(value.bytes, buffer_text(&bytes), value.length);
    buffer_free(&bytes);
    return value;
}

static void add_secret(struct buffer *plain, const struct agile *agile, const EVP_MD *kind, struct hash base,
                       size_t index)
{
    static const char *const secrets[][2] = {
        {"encryptedVerifierHashInput", "\xfe\xa7\xd2\x76\x3b\x4b\x9e\x79"},
        {"encryptedVerifierHashValue", "\xd7\xaa\x0f\x6d\x30\x61\x34\x4e"},
        {"encryptedKeyValue", "\x14\x6e\x0b\xe7\xab\xac\xd0\xd6"}};
    struct hash key = hash_both(kind, CURSOR(base), cursor_of_text(secrets[index][1]));
    struct hash salt = decoded(&agile->key, "saltValue"), secret = decoded(&agile->key, secrets[index][0]);

    memset(key.bytes + key.length, 0x36, sizeof key.bytes - key.length);
    key.length = (unsigned)MIN(number_of(&agile->key, "keyBits") / 8, 32);
    add_decrypted(plain, CURSOR(key), salt.bytes, CURSOR(secret));
}

static bool try_agile(const struct agile *agile, const EVP_MD *kind, const char *password,
                      struct cursor package, struct buffer *plain)
{
    struct hash salt = decoded(&agile->key, "saltValue"), data_salt = decoded(&agile->data, "saltValue");
    struct hash base =
        hash_password(kind, CURSOR(salt), password, MIN(number_of(&agile->key, "spinCount"), MOST_SPINS));
    struct buffer check = {0}, key = {0};

    add_secret(&check, agile, kind, base, 0);
    add_secret(&check, agile, kind, base, 1);
    if (!is_verified(kind, &check))
        return false;
    add_secret(&key, agile, kind, base, 2);
    for (size_t at = 0; at < package.left; at += SEGMENT_BYTES)
        add_decrypted(plain, cursor_first(buffer_cursor(&key), number_of(&agile->data, "keyBits") / 8),
                      hash_both(kind, CURSOR(data_salt), NUMBER(at / SEGMENT_BYTES)).bytes,
                      cursor_first(cursor_from(package, at), SEGMENT_BYTES));
    buffer_free(&key);
    return true;
}

void office_read_encrypted(struct document *document, GsfInfile *storage)
{
    struct buffer info = {0}, package = {0}, plain = {0};
    struct agile agile = {0};
    const char *password = NULL;

    storage_read(document, storage, "EncryptionInfo", &info);
    storage_read(document, storage, "EncryptedPackage", &package);

    struct cursor header = buffer_cursor(&info), content = cursor_from(buffer_cursor(&package), 8);
    bool is_agile = cursor_little(header, 2, 2) == 4;

    if (is_agile)
        markup_walk_xml(cursor_from(header, 8),
                        &(struct markup_visitor){.start = take_element, .context = &agile});

    EVP_MD *kind =
        is_agile || cursor_little(header, 2, 2) == 2
            ? EVP_MD_fetch(NULL, is_agile ? markup_attribute(&agile.key, "hashAlgorithm") : "SHA1", NULL)
            : NULL;

    for (size_t i = 0; kind && (password = password_at(document, i)); i++)
        if (is_agile ? try_agile(&agile, kind, password, content, &plain)
                     : try_standard(header, kind, password, content, &plain))
            break;
    if (plain.length) {
        document_tell_text(document, "password", password);
        document_embed(
            document, document->name,
            cursor_first(buffer_cursor(&plain), cursor_little(buffer_cursor(&package), 0, 8) ?: SIZE_MAX));
    } else {
        document_note_unread(document, kind ? LOCKED : UNKNOWN_CIPHER);
    }
    EVP_MD_free(kind);
    strings_free(&agile.data);
    strings_free(&agile.key);
    buffer_free(&plain);
    buffer_free(&package);
    buffer_free(&info);
}
