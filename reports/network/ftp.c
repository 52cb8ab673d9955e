/* FTP: the commands, and the files on passive data connections. */
#include <stdio.h>
#include <string.h>

#include "common/stored/digest.h"
#include "reports/network/talk.h"

struct ftp_session {
    const struct talk *talk;
    struct cursor replies;
    unsigned data_port; /* the one that the server offered last */
    bool just_asked;    /* for a port; a client asks again at once if its first way is refused */
    char *folder;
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

static char *path_of(const struct ftp_session *session, const char *name)
{
    const char *folder = session->folder && strcmp(session->folder, "/") != 0 ? session->folder : "";

    return *name == '/' ? xasprintf("%.1024s", name) : xasprintf("%.1024s/%.1024s", folder, name);
}

static void expect_file(const struct ftp_session *session, const char *name, int direction)
{
    const struct talk *talk = session->talk;
    char *key = xasprintf("%s %u", talk->flow->address, session->data_port), *path = path_of(session, name);
    char *url = xasprintf("ftp://%s%s", talk_host(talk), path);
    json_object *file = json_set(talk->decoding->ftp_files, key, json_object_new_object());

    json_set(file, "url", json_object_new_string(url));
    json_set_int(file, "direction", direction);
    free(url);
    free(path);
    free(key);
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
    if (line_after(line, "CWD")) {
        char *folder = path_of(session, line_after(line, "CWD"));

        free(session->folder);
        session->folder = folder;
    }
}

static void list_command(json_object *row, const char *line)
{
    if (line_after(line, "USER"))
        json_set_bytes(row, "user", line_after(line, "USER"));
    else if (line_after(line, "PASS"))
        json_set_bytes(row, "password", line_after(line, "PASS"));
    else
        talk_add_item(json_member(row, "commands"), line);
}

void decode_ftp(const struct talk *talk)
{
    struct cursor sent = stream_whole(talk->sides[SENT]);
    struct ftp_session session = {.talk = talk, .replies = stream_whole(talk->sides[RECEIVED])};
    char *key = xasprintf("%s %s", talk->flow->address, digest_with("SHA256", sent.data, sent.left).hex);
    json_object *row = talk_add_row(talk, LIST_FTP, key, talk->flow->time, NULL);

    if (row) {
        json_set_text(row, "host", talk_host(talk));
        json_set(row, "user", NULL);
        json_set(row, "password", NULL);
        json_set(row, "commands", json_object_new_array());
    }
    for (char *line; (line = line_take(&sent)); free(line)) {
        follow_command(&session, line);
        if (row)
            list_command(row, line);
    }
    free(session.folder);
    free(key);
}

bool decode_ftp_data(const struct talk *talk)
{
    char *key = xasprintf("%s %u", talk->flow->address, talk->flow->port);
    json_object *file = json_member(talk->decoding->ftp_files, key);
    int direction = (int)json_int(file, "direction");

    if (file)
        json_object_put(talk_transfer(talk, direction, json_text(file, "url"),
                                      stream_whole(talk->sides[direction]),
                                      talk->flow->sides[direction].has_gap));
    free(key);
    return file != NULL;
}
