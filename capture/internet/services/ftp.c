/* An FTP server that has every file and takes any. It is passive only, since we never connect to a guest. */
#include <arpa/inet.h>
#include <string.h>

#include "capture/decode/stream.h"
#include "capture/internet/replies.h"
#include "capture/internet/services/services.h"

#define FIRST_DATA_PORT 50000
#define DATA_PORTS 10000

/* Of the control connection, whose `word` is the folder. */
enum {
    AT_REST,
    STORING
};

static const struct {
    const char *verb, *reply;
} plain_replies[] = {
    {"USER", "331 Password required"}, {"PASS", "230 Logged in"},      {"SYST", "215 UNIX Type: L8"},
    {"FEAT", "211 No features"},       {"PWD", "257 \"/\""},           {"MKD", "257 Created"},
    {"DELE", "250 Deleted"},           {"REST", "350 Restarting"},     {"RNFR", "350 Ready"},
    {"RNTO", "250 Renamed"},           {"MDTM", "213 20240101000000"}, {"AUTH", "502 Not implemented"},
    {"PORT", "502 Use PASV"},          {"EPRT", "502 Use EPSV"}};

static char *path_of(const struct session *session, const char *name)
{
    return xasprintf("%.1024s%s%.1024s", *name == '/' || !session->word ? "" : session->word,
                     *name == '/' ? "" : "/", name);
}

static struct reply look_up(struct session *session, const char *name, bool is_glance)
{
    char *path = path_of(session, name);
    struct reply reply = reply_choose(
        session->internet,
        &(struct wish){{"ftp", session_host(session), session->port, path, "GET", {0}}, "", "", is_glance});

    free(path);
    return reply;
}

static void offer_port(struct session *session, bool extended)
{
    uint32_t host = ntohl(address_of(session->address.text).s_addr);
    unsigned port = FIRST_DATA_PORT + session->internet->data_ports++ % DATA_PORTS;

    ftp_release(session);
    session->data_port = (uint16_t)port;
    if (extended)
        session_say(session, "229 Entering Extended Passive Mode (|||%u|)\r\n", port);
    else
        session_say(session, "227 Entering Passive Mode (%u,%u,%u,%u,%u,%u)\r\n", host >> 24,
                    host >> 16 & 255, host >> 8 & 255, host & 255, port >> 8, port & 255);
}

/* `name` is NULL for a listing, which is empty. */
static void send_file(struct session *session, const char *name)
{
    struct reply reply = name ? look_up(session, name, false) : (struct reply){0};

    if (reply.status >= 300) {
        session_say(session, "550 No such file\r\n");
    } else {
        session_say(session, "150 Opening data connection (%zu bytes)\r\n226 Done\r\n", reply.body.length);
        session_send(session->partner, buffer_cursor(&reply.body));
    }
    session_close(session->partner);
    ftp_release(session);
    reply_free(&reply);
}

static void tell_size(struct session *session, const char *name)
{
    struct reply reply = look_up(session, name, true);

    if (reply.status >= 300)
        session_say(session, "550 No such file\r\n");
    else
        session_say(session, "213 %zu\r\n", reply.body.length);
    reply_free(&reply);
}

static void change_folder(struct session *session, const char *name)
{
    char *path = path_of(session, name);

    if (path[strlen(path) - 1] == '/')
        path[strlen(path) - 1] = '\0';
    free(session->word);
    session->word = path;
    session_say(session, "250 Changed\r\n");
}

static const char *plain_reply(const char *line)
{
    for (size_t i = 0; i < COUNT_OF(plain_replies); i++)
        if (line_after(line, plain_replies[i].verb))
            return plain_replies[i].reply;
    return "200 OK";
}

static bool stores(const char *line)
{
    return line_after(line, "STOR") || line_after(line, "APPE");
}

static bool moves_data(const char *line)
{
    return stores(line) || line_after(line, "RETR") || line_after(line, "LIST") || line_after(line, "NLST");
}

static bool take_line(struct session *session, const char *line)
{
    if (line_after(line, "PASV") || line_after(line, "EPSV")) {
        offer_port(session, line_after(line, "EPSV"));
    } else if (moves_data(line) && !session->partner) {
        session_say(session, "425 Open the passive connection first\r\n");
    } else if (stores(line)) {
        session_say(session, "150 Ready\r\n");
        session->step = STORING;
    } else if (moves_data(line)) {
        send_file(session, line_after(line, "RETR"));
    } else if (line_after(line, "SIZE")) {
        tell_size(session, line_after(line, "SIZE"));
    } else if (line_after(line, "CWD")) {
        change_folder(session, line_after(line, "CWD"));
    } else if (line_after(line, "QUIT")) {
        session_say(session, "221 Bye\r\n");
        session_close(session);
    } else {
        session_say(session, "%s\r\n", plain_reply(line));
    }
    return true;
}

void serve_ftp(struct session *session)
{
    session_take_lines(session, take_line);
}

void ftp_claim(struct session *session)
{
    const struct internet *internet = session->internet;

    for (size_t i = 0; i < internet->session_count && !session->partner; i++) {
        struct session *control = internet->sessions[i];

        if (control->data_port && control->data_port == session->port &&
            strcmp(control->address.text, session->address.text) == 0) {
            control->data_port = 0;
            control->partner = session;
            session->partner = control;
            session->application = APPLICATION_FTP_DATA;
        }
    }
}

void ftp_release(struct session *session)
{
    struct session *partner = session->partner;

    if (!partner)
        return;
    if (partner->application == APPLICATION_FTP && partner->step == STORING) {
        session_say(partner, "226 Stored\r\n");
        partner->step = AT_REST;
    }
    partner->partner = session->partner = NULL;
}
