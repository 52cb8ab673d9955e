#include "tests/unit/testing.h"

#include "detonator/intake/documents/office/office.h"
#include "detonator/intake/documents/parts/links.h"

#define CHUNK_BYTES 4096

static void add_random(struct buffer *text, struct dice *dice, const char *letters, size_t length)
{
    while (length--)
        buffer_add(text, letters + roll(dice, strlen(letters)), 1);
}

static void wrap_as_safe_links(struct buffer *wrapped, const char *url)
{
    buffer_add_text(wrapped, "https://eur01.safelinks.protection.outlook.com/?data=05&url=");
    for (; *url; url++)
        buffer_printf(wrapped, g_ascii_isalnum(*url) ? "%c" : "%%%02X", *url);
    buffer_add_text(wrapped, "&reserved=0");
}

static void wrap_as_proofpoint_2(struct buffer *wrapped, const char *url)
{
    buffer_add_text(wrapped, "https://urldefense.proofpoint.com/v2/url?u=");
    for (; *url; url++)
        buffer_printf(wrapped, *url == '/' ? "_" : g_ascii_isalnum(*url) ? "%c" : "-%02X", *url);
    buffer_add_text(wrapped, "&d=DwM");
}

static void wrap_as_proofpoint_3(struct buffer *wrapped, const char *url)
{
    struct buffer taken = {0};

    buffer_add_text(wrapped, "https://urldefense.com/v3/__");
    while (*url) {
        size_t run = MIN(strspn(url, "*%#+"), 27);

        buffer_add(run ? &taken : wrapped, url, run ? run : 1);
        if (run)
            buffer_printf(wrapped, run > 1 ? "**%c" : "*", (int)('A' + run - 2));
        url += run ? run : 1;
    }

    char *encoded = g_base64_encode((const guchar *)buffer_text(&taken), taken.length);

    g_strdelimit(g_strdelimit(encoded, "+", '-'), "/", '_');
    buffer_printf(wrapped, "__;%.*s!!AbC!dEf$", (int)strcspn(encoded, "="), encoded);
    g_free(encoded);
    buffer_free(&taken);
}

static void a_gateways_url_gives_back_what_it_wrapped(void **state)
{
    void (*const wrappers[])(struct buffer *, const char *) = {wrap_as_safe_links, wrap_as_proofpoint_2,
                                                               wrap_as_proofpoint_3};
    struct dice dice = dice_make();

    for (int round = 0; round < 1000; round++) {
        struct buffer url = {0}, wrapped = {0};

        buffer_add_text(&url, "https://a.test/");
        add_random(&url, &dice, "abZ09/_-?&=;*%#+", roll(&dice, 60));
        assert_null(links_unwrap(buffer_text(&url)));
        wrappers[roll(&dice, 3)](&wrapped, buffer_text(&url));

        char *inner = links_unwrap(buffer_text(&wrapped));

        assert_string_equal(inner, buffer_text(&url));
        free(inner);
        buffer_free(&url);
        buffer_free(&wrapped);
    }
}

/* Makes up a chunk's tokens, and the text that they stand for. */
static void add_chunk(struct buffer *packed, struct buffer *plain, struct dice *dice)
{
    size_t start = plain->length;
    struct buffer chunk = {0};

    while (plain->length - start < CHUNK_BYTES - 8 * 18 && chunk.length < CHUNK_BYTES - 17) {
        uint8_t flags = (uint8_t)(roll(dice, 256) & (chunk.length ? 0xff : 0xfe));

        buffer_add(&chunk, &flags, 1);
        for (int bit = 0; bit < 8; bit++) {
            size_t done = plain->length - start;

            if (!done || !(flags >> bit & 1)) {
                add_random(plain, dice, "Sub Auto_Open()\r\n", 1);
                buffer_add(&chunk, buffer_text(plain) + plain->length - 1, 1);
                continue;
            }

            size_t back = 1 + roll(dice, done), length = 3 + roll(dice, 16);
            uint16_t token = (uint16_t)((back - 1) << (16 - MAX(g_bit_storage(done - 1), 4)) | (length - 3));

            buffer_add(&chunk, &token, 2);
            while (length--)
                buffer_add(plain, &(char){buffer_text(plain)[plain->length - back]}, 1);
        }
    }
    buffer_add(packed, &(uint16_t){(uint16_t)(0xb000 | (chunk.length - 1))}, 2);
    buffer_add(packed, chunk.data, chunk.length);
    buffer_free(&chunk);
}

static void a_macros_source_is_decompressed_exactly(void **state)
{
    struct dice dice = dice_make();

    for (int round = 0; round < 100; round++) {
        struct buffer packed = {0}, plain = {0}, found = {0};

        buffer_add_text(&packed, "\1");
        for (uint32_t chunks = 1 + roll(&dice, 3); chunks; chunks--)
            add_chunk(&packed, &plain, &dice);
        vba_decompress(&found, buffer_cursor(&packed));
        assert_string_equal(buffer_text(&found), buffer_text(&plain));

        struct cursor damaged = damage(&dice, buffer_text(&packed), packed.length);

        buffer_free(&found);
        vba_decompress(&found, damaged);
        assert_true(found.length <= damaged.left * CHUNK_BYTES);
        free((void *)damaged.data);
        buffer_free(&packed);
        buffer_free(&plain);
        buffer_free(&found);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_gateways_url_gives_back_what_it_wrapped),
                                       cmocka_unit_test(a_macros_source_is_decompressed_exactly)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
