/* Who the sample claimed to be to SSH, Redis and mining pools, and what it then asked for. */
#include <string.h>

#include "capture/decode/redis.h"
#include "common/limits.h"
#include "common/run_folder.h"
#include "reports/network/talk.h"

struct ssh_line {
    GPtrArray *attempts, *commands;
    const char *sent; /* a file of streams/, or "" */
};

static const char *shortened(struct arena *arena, const char *text, size_t limit)
{
    return text ? arena_printf(arena, "%.*s", (int)text_prefix_length(text, limit), text) : NULL;
}

/* Its texts are escaped already. */
static void list_login(const struct talk *talk, struct login login)
{
    struct buffer key = {0};

    buffer_printf(&key, "%s %s %u\n%s\n%s\n%s", login.service, talk->flow->address, talk->flow->port,
                  login.user ?: "", login.password ?: "", login.key ?: "");
    FOR_EACH (const char, command, login.commands)
        buffer_printf(&key, "\n%s", command);

    struct login *row =
        talk_count(talk, &talk->model->network.logins, sizeof *row, buffer_release(&key), talk->flow->time);

    if (!row || row->at.count > 1)
        return;
    login.at = row->at;
    login.at.encrypted |= text_is(login.service, "ssh");
    login.host = talk_host(talk);
    *row = login;
}

static const char *optional_word(struct arena *arena, json_object *object, const char *key)
{
    return shortened(arena, json_member(object, key) ? json_text(object, key) : NULL, KIB);
}

void logins_note_session(struct decoding *decoding, json_object *line)
{
    struct arena *arena = decoding->model->arena;
    struct ssh_line *session =
        NEW(arena, struct ssh_line, .sent = arena_text(arena, json_text(line, "sent")));

    FOR_EACH_ROW (attempt, json_member(line, "attempts"))
        list_add(arena, &session->attempts,
                 NEW(arena, struct login, .service = "ssh", .user = optional_word(arena, attempt, "user"),
                     .password = optional_word(arena, attempt, "password"),
                     .key = optional_word(arena, attempt, "key")));
    FOR_EACH_ROW (command, json_member(line, "commands"))
        list_add(arena, &session->commands, arena_text(arena, json_as_text(command)));
    map_set(arena, &decoding->logins, talk_session_key(arena, line, NULL), session);
}

static void search_clear_text(const struct talk *talk, struct cursor bytes)
{
    leaks_search(talk, "ssh", bytes);
    contents_take_body(talk->model,
                       arena_printf(talk->arena, "%s port %u", talk_host(talk), talk->flow->port), bytes);
}

/* Only the simulated internet can see into it. */
void decode_ssh(const struct talk *talk)
{
    const struct evidence *evidence = talk->model->evidence;
    const struct ssh_line *session =
        map_get(talk->decoding->logins, talk_session_key(talk->arena, NULL, talk->flow));
    struct cursor sent;

    if (!session)
        return;
    FOR_EACH (struct login, login, session->attempts) {
        login->commands =
            login == list_at(session->attempts, list_count(session->attempts) - 1) ? session->commands : NULL;
        list_login(talk, *login);
    }
    FOR_EACH (const char, command, session->commands)
        search_clear_text(talk, cursor_of_text(command));
    if (run_is_content_name(session->sent) && evidence->fetch(RUN_STREAMS, session->sent, &sent)) {
        search_clear_text(talk, sent);
        evidence->release(sent);
    } else {
        talk->decoding->streams_missing += *session->sent != '\0';
    }
}

static void add_command(const struct talk *talk, struct login *login, const struct strings *words)
{
    char *line = words->count && list_count(login->commands) < LIMIT_REPORT_ITEMS
                     ? g_strjoinv(" ", words->items)
                     : NULL;

    if (line)
        list_add(talk->arena, &login->commands, shortened(talk->arena, line, KIB));
    g_free(line);
}

/* Each AUTH is an attempt of its own. */
void decode_redis(const struct talk *talk)
{
    struct cursor rest = stream_whole(talk->sides[SENT]);
    struct login login = {.service = "redis"};

    for (struct strings words = {0}; redis_take(&rest, &words); strings_free(&words)) {
        if (words.count < 2 || words.count > 3 || !text_fits(words.items[0], "AUTH")) {
            add_command(talk, &login, &words);
            continue;
        }
        if (login.password)
            list_login(talk, login);
        login = (struct login){.service = "redis",
                               .user = shortened(talk->arena, words.count == 3 ? words.items[1] : NULL, KIB),
                               .password = shortened(talk->arena, words.items[words.count - 1], KIB),
                               .commands = login.password ? NULL : login.commands};
    }
    if (login.password || login.commands)
        list_login(talk, login);
}

static const char *word_of(const struct talk *talk, json_object *value)
{
    return value ? shortened(talk->arena, arena_bytes(talk->arena, json_as_text(value)), KIB) : NULL;
}

/* The user is most often the wallet that is paid. */
void decode_stratum(const struct talk *talk)
{
    struct cursor rest = cursor_first(stream_whole(talk->sides[SENT]), LIMIT_BODY_BYTES);

    while (rest.left) {
        struct cursor line = cursor_take_line(&rest);
        json_object *request = json_parse_object(line.data, line.left),
                    *given = json_member(request, "params");

        if (text_fits_any(json_text(request, "method"), "login mining.authorize eth_submitLogin"))
            list_login(talk, (struct login){
                                 .service = "stratum",
                                 .user = word_of(talk, json_member(given, "login") ?: json_at(given, 0)),
                                 .password = word_of(talk, json_member(given, "pass") ?: json_at(given, 1))});
        json_object_put(request);
    }
}
