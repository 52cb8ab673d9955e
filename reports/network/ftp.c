/* FTP: the commands, and the files on passive data connections. */
#include <stdio.h>
#include <string.h>

#include "common/stored/digest.h"
#include "reports/network/talk.h"

struct ftp_file {
    const char *url;
    int direction;
};

struct ftp_session {
    const struct talk *talk;
    struct cursor replies;
    unsigned data_port; /* the one that the server offered last */
    bool just_asked;    /* for a port; a client asks again at once if its first way is refused */
    const char *folder;
};

/* Replies 227 and 229 end with "(h,h,h,h,p,p)" and "(|||port|)". */
static unsigned offered_port(const char *reply)
{
    const char *extended = strstr(reply, "(|||"), *last = strrchr(reply, ',');
    const char *before = last ? memrchr(reply, ',', (size_t)(last - reply)) : NULL;

    if (line_after(reply, "229") && extended)
        return (uint16_t)strtoul(extended + strlen("(|||"), NULL, 10);
    if (line_after(reply, "227") && before)
        return (uint16_t)(strtoul(before + 1, NULL, 10) << 8 | strtoul(last + 1, NULL, 10));
    return 0;
}

static void take_next_offer(struct ftp_session *session)
{
    session->data_port = 0;
    for (char *reply; !session->data_port && (reply = line_take(&session->replies)); free(reply))
        session->data_port = offered_port(reply);
}

static const char *path_of(const struct ftp_session *session, const char *name)
{
    const char *folder = text_is(session->folder, "/") ? "" : session->folder ?: "";

    return *name == '/' ? arena_printf(session->talk->arena, "%.1024s", name)
                        : arena_printf(session->talk->arena, "%.1024s/%.1024s", folder, name);
}

static void expect_file(const struct ftp_session *session, const char *name, int direction)
{
    const struct talk *talk = session->talk;
    const char *url = arena_printf(talk->arena, "ftp://%s%s", talk_host(talk), path_of(session, name));

    map_set(talk->arena, &talk->decoding->ftp_files,
            arena_printf(talk->arena, "%s %u", talk->flow->address, session->data_port),
            NEW(talk->arena, struct ftp_file, url, direction));
}

static void follow_command(struct ftp_session *session, const char *line)
{
    bool asks = line_after(line, "PASV") || line_after(line, "EPSV");
    const char *stored = line_after(line, "STOR") ? line_after(line, "STOR") : line_after(line, "APPE");

    if (asks && !session->just_asked)
        take_next_offer(session);
    session->just_asked = asks;
    if (stored || line_after(line, "RETR"))
        expect_file(session, stored ? stored : line_after(line, "RETR"), stored ? SENT : RECEIVED);
    if (line_after(line, "CWD"))
        session->folder = path_of(session, line_after(line, "CWD"));
}

static void list_command(const struct talk *talk, struct conversation *row, const char *line)
{
    if (line_after(line, "USER"))
        row->user = arena_bytes(talk->arena, line_after(line, "USER"));
    else if (line_after(line, "PASS"))
        row->password = arena_bytes(talk->arena, line_after(line, "PASS"));
    else
        talk_add_item(talk, &row->commands, line);
}

void decode_ftp(const struct talk *talk)
{
    struct cursor sent = stream_whole(talk->sides[SENT]);
    struct ftp_session session = {.talk = talk, .replies = stream_whole(talk->sides[RECEIVED])};
    struct conversation *row =
        talk_count(talk, &talk->model->network.ftp, sizeof *row,
                   xasprintf("%s %s", talk->flow->address, digest_with("SHA256", sent.data, sent.left).hex),
                   talk->flow->time);

    if (row && row->at.count == 1)
        row->host = talk_host(talk);
    for (char *line; (line = line_take(&sent)); free(line)) {
        follow_command(&session, line);
        if (row && row->at.count == 1)
            list_command(talk, row, line);
    }
}

bool decode_ftp_data(const struct talk *talk)
{
    const struct ftp_file *file = map_get(
        talk->decoding->ftp_files, arena_printf(talk->arena, "%s %u", talk->flow->address, talk->flow->port));

    if (file)
        talk_transfer(talk, file->direction, file->url, stream_whole(talk->sides[file->direction]),
                      talk->flow->sides[file->direction].has_gap);
    return file != NULL;
}
