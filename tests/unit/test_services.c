/* The simulated internet's services, with no sockets. */
#include "tests/unit/testing.h"

#include "capture/internet/replies.h"
#include "capture/internet/script/responses.h"
#include "capture/internet/server/dispatch.h"
#include "capture/internet/session.h"
#include "common/clock.h"

static const struct {
    uint16_t port;
    const char *said, *wanted;
} dialogues[] = {
    {25, "GET /a.sh HTTP/1.1\r\nHost: a.test\r\n\r\n", "\r\n\r\n#!/bin/sh\n"},
    {81, "GET /bins/mips HTTP/1.0\r\n\r\n", "\r\n\r\n\177ELF"},
    {82, "PUT /x HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\nContent-Length: 9\r\n\r\n", "100 Continue"},
    {80, "EHLO me\r\nAUTH LOGIN\r\nYQ==\r\nYg==\r\nMAIL FROM:<a>\r\nDATA\r\nQUIT\r\n.\r\n",
     "250 2.0.0 Queued"},
    {21, "USER a\r\nPASS b\r\nCWD x\r\nPASV\r\nSIZE a.sh\r\nRETR a.sh\r\n", "227 "},
    {443, "NICK a\r\nUSER a 0 * :a\r\nJOIN #a,#b\r\nPING :x\r\n", " 366 a #b "},
    {9, "\xff\xfd\1root\r\npw\r\nbusybox ECHO\r\n", "ECHO: applet not found"},
};

static void keep_nothing(struct cursor clear_text)
{
}

static struct session *call(struct internet *internet, uint16_t port)
{
    return session_begin(internet, (struct address_text){"192.0.2.1"}, port, 1, 0);
}

static void say_in_pieces(struct session *session, struct dice *dice, struct cursor text)
{
    while (text.left) {
        struct cursor piece = cursor_first(text, 1 + roll(dice, 30));

        session_hear(session, piece, 0);
        cursor_take(&text, piece.left);
    }
}

static void each_service_answers_however_the_bytes_are_split(void **state)
{
    struct internet internet = {.journal.keep = keep_nothing};
    struct dice dice = dice_make();

    for (size_t round = 0; round < 7000; round++) {
        size_t i = round % COUNT_OF(dialogues);
        struct session *sound = call(&internet, dialogues[i].port),
                       *other = call(&internet, dialogues[i].port);
        struct cursor damaged = damage(&dice, dialogues[i].said, strlen(dialogues[i].said));

        say_in_pieces(other, &dice, damaged);
        say_in_pieces(sound, &dice, cursor_of(dialogues[i].said));
        assert_contains(buffer_text(&sound->output), dialogues[i].wanted);
        internet_end_sessions(&internet);
        free((void *)damaged.data);
    }
    internet_free(&internet);
}

static void a_client_that_waits_is_greeted(void **state)
{
    static const struct {
        uint16_t port;
        const char *greeting;
    } cases[] = {
        {21, "220 192.0.2.1 FTP server ready\r\n"}, {4025, "220 192.0.2.1 ESMTP ready\r\n"}, {80, ""}};
    struct internet internet = {0};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct session *session = call(&internet, cases[i].port);

        session_attend(session, NULL, SECOND);
        assert_int_equal(session->output.length, 0);
        session_attend(session, &(struct internet_idleness){SECOND}, SECOND);
        session_attend(session, &(struct internet_idleness){2 * SECOND}, SECOND);
        assert_string_equal(buffer_text(&session->output), cases[i].greeting);
    }
    internet_end_sessions(&internet);
    internet_free(&internet);
}

static bool read_responses(const char *folder, const char *text, struct responses *responses,
                           struct error *error)
{
    char *path = xasprintf("%s/responses", folder);
    FILE *file = fopen(path, "w");

    fputs(text, file);
    fclose(file);

    bool ok = responses_read(path, responses, error);

    free(path);
    return ok;
}

static void the_first_rule_that_fits_is_taken(void **state)
{
    static const struct {
        struct resource resource;
        int status;
        const char *body;
    } cases[] = {{{"https", "a.test", 443, "/x?q=1"}, 200, "one # two"},
                 {{"http", "a.test", 80, "/x"}, 404, ""},
                 {{"http", "b.test", 81, "/"}, 503, "busy"},
                 {{"http", "b.example", 81, "/a.json"}, 200, "{\"status\": \"ok\"}\n"}};
    struct responses responses = {0};
    struct error error;

    assert_true(read_responses(*state,
                               "format = 1\nHXXPS://A[.]test/x Text \"one # two\" # why\n"
                               "b.test:81 status 503\nb.test:81 text busy\n*.test status 404\n",
                               &responses, &error));

    struct internet internet = {.rules = json_object_get(responses.rules)};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct wish wish = {cases[i].resource, "", ""};

        wish.resource.method = "GET";

        struct reply reply = reply_choose(&internet, &wish);

        assert_int_equal(reply.status, cases[i].status);
        assert_string_equal(buffer_text(&reply.body), cases[i].body);
        reply_free(&reply);
    }
    internet_free(&internet);
    responses_free(&responses);
}

static void a_bad_responses_file_is_refused_with_the_cause(void **state)
{
    static const char *const cases[][2] = {{"format 3", "has format 3"},
                                           {"then text a", "and there is none"},
                                           {"a.test dns nxdomain\nthen text a", "of the same kind"},
                                           {"a.test greet hello", "starts with tcp://"},
                                           {"tcp://a.test:1 status 404", "is for HTTP"},
                                           {"GET tcp://a.test:1 text a", "a method is for HTTP"},
                                           {"tcp://a.test:1 bytes \\q", "\"\\q\" is none of"},
                                           {"\n\na.test dns", "line 3: expected"},
                                           {"a.test dns 1.2.3", "not \"1.2.3\""},
                                           {"a.test/x dns nxdomain", "not a URL"},
                                           {"a.test status 99", "200 to 599"},
                                           {"a.test file absent", "absent"},
                                           {"gopher://a.test text a", "not \"gopher\""}};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct responses responses = {0};
        struct error error;

        assert_false(read_responses(*state, cases[i][0], &responses, &error));
        assert_contains(error.message, cases[i][1]);
        responses_free(&responses);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_service_answers_however_the_bytes_are_split),
                                       cmocka_unit_test(a_client_that_waits_is_greeted),
                                       TEST_WITH_SCRATCH(the_first_rule_that_fits_is_taken),
                                       TEST_WITH_SCRATCH(a_bad_responses_file_is_refused_with_the_cause)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
