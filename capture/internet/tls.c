#include "capture/internet/tls.h"

#include <openssl/err.h>

#include "capture/decode/flows.h"
#include "capture/decode/tls.h"
#include "common/clock.h"

#define MARK_INTERVAL (100 * MILLISECOND)

struct tls_session {
    SSL *connection;
    struct stream clear[DIRECTIONS];
    json_object *turns; /* how long both were each time that we began to answer */
    int alert;          /* the fatal one that the client sent, or 0 */
    bool established, broken, cut;
};

static int choose_certificate(SSL *connection, void *context)
{
    const struct session *session = SSL_get_app_data(connection);
    const struct authority *authority = context;
    const char *name = SSL_get_servername(connection, TLSEXT_NAMETYPE_host_name);
    X509 *certificate =
        authority_issue(authority, name && *name ? name : session_host(session), session->address.text);
    bool ok = certificate && SSL_use_cert_and_key(connection, certificate, authority->server_key, NULL, true);

    X509_free(certificate);
    return ok;
}

static int choose_protocol(SSL *connection, const unsigned char **chosen, unsigned char *length,
                           const unsigned char *offered, unsigned offered_length, void *context)
{
    static const unsigned char ours[] = "\x02h2\x08http/1.1";

    (void)connection;
    (void)context;
    return SSL_select_next_proto((unsigned char **)chosen, length, ours, sizeof ours - 1, offered,
                                 offered_length) == OPENSSL_NPN_NEGOTIATED
               ? SSL_TLSEXT_ERR_OK
               : SSL_TLSEXT_ERR_NOACK;
}

static void keep_key(const SSL *connection, const char *line)
{
    const struct session *session = SSL_get_app_data(connection);

    journal_add_key(&session->internet->journal, line);
}

static void notice(const SSL *connection, int where, int value)
{
    const struct session *session = SSL_get_app_data(connection);

    if (where == SSL_CB_READ_ALERT && value >> 8 == SSL3_AL_FATAL)
        session->tls->alert = value & 0xff;
    session->tls->established |= where == SSL_CB_HANDSHAKE_DONE;
}

/* Old and weak clients are as welcome as any. Nothing resumes, so each session's keys are in tls.keys. */
bool tls_prepare(struct internet *internet, struct error *error)
{
    SSL_CTX *context = internet->tls = SSL_CTX_new(TLS_server_method());

    if (!context || !SSL_CTX_set_min_proto_version(context, TLS1_VERSION) ||
        !SSL_CTX_set_cipher_list(context, "ALL:!aNULL:@SECLEVEL=0") || !SSL_CTX_set_num_tickets(context, 0))
        return error_set(error, "OpenSSL cannot serve TLS");
    SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_cert_cb(context, choose_certificate, &internet->authority);
    SSL_CTX_set_alpn_select_cb(context, choose_protocol, NULL);
    SSL_CTX_set_keylog_callback(context, keep_key);
    SSL_CTX_set_info_callback(context, notice);
    return true;
}

static void remember(struct session *session, int direction, struct cursor clear_text)
{
    struct journal *journal = &session->internet->journal;
    struct stream *stream = &session->tls->clear[direction];
    struct cursor kept = cursor_first(clear_text, LIMIT_CLEAR_TEXT_BYTES - journal->clear_bytes);
    int64_t now = clock_read(CLOCK_REALTIME);

    journal->clear_bytes += kept.left;
    session->tls->cut |= kept.left < clear_text.left;
    if (stream->parts && (stream->parts == LIMIT_REPORT_EXCHANGES ||
                          now - stream->marks[stream->parts - 1].time < MARK_INTERVAL))
        buffer_add(&stream->bytes, kept.data, kept.left);
    else
        stream_add(stream, kept, now);
}

static void collect_records(struct session *session)
{
    BIO *records = SSL_get_wbio(session->tls->connection);
    char *bytes;
    long length = BIO_get_mem_data(records, &bytes);

    buffer_add(&session->output, bytes, (size_t)length);
    BIO_reset(records);
    ERR_clear_error();
}

bool tls_begin(struct session *session)
{
    struct buffer hello = session->input;
    SSL *connection = SSL_new(session->internet->tls);
    BIO *in = BIO_new(BIO_s_mem()), *out = BIO_new(BIO_s_mem());

    if (!connection || !in || !out)
        abort();
    session->tls = xcalloc(1, sizeof *session->tls);
    session->tls->connection = connection;
    session->tls->turns = json_object_new_array();
    session->input = (struct buffer){0};
    SSL_set_bio(connection, in, out);
    SSL_set_app_data(connection, session);
    SSL_set_accept_state(connection);

    bool is_open = tls_hear(session, buffer_cursor(&hello));

    buffer_free(&hello);
    return is_open;
}

bool tls_hear(struct session *session, struct cursor records)
{
    SSL *connection = session->tls->connection;
    uint8_t block[16 * KIB];
    int count;

    if (session->closing)
        return true;
    BIO_write(SSL_get_rbio(connection), records.data, (int)records.left);
    while ((count = SSL_read(connection, block, sizeof block)) > 0) {
        remember(session, SENT, (struct cursor){block, (size_t)count});
        buffer_add(&session->input, block, (size_t)count);
    }

    int cause = SSL_get_error(connection, count);

    session->tls->broken = cause == SSL_ERROR_SSL;
    collect_records(session);
    return cause == SSL_ERROR_WANT_READ;
}

static void note_turn(struct tls_session *tls)
{
    json_object *last = json_at(tls->turns, json_count(tls->turns) - 1);
    int64_t heard = (int64_t)tls->clear[SENT].bytes.length;

    if ((last && json_int(last, "sent") == heard) || json_count(tls->turns) == LIMIT_REPORT_EXCHANGES)
        return;
    last = json_append_object(tls->turns);
    json_set_int(last, "sent", heard);
    json_set_int(last, "received", (int64_t)tls->clear[RECEIVED].bytes.length);
}

void tls_send(struct session *session, struct cursor clear_text)
{
    note_turn(session->tls);
    if (clear_text.left && SSL_write(session->tls->connection, clear_text.data, (int)clear_text.left) > 0)
        remember(session, RECEIVED, clear_text);
    collect_records(session);
}

void tls_close(struct session *session)
{
    if (session->tls->established && !session->tls->broken)
        SSL_shutdown(session->tls->connection);
    collect_records(session);
}

bool tls_is_shaking_hands(const struct session *session)
{
    return session->tls && !session->tls->established;
}

/* Some clients, such as wget and any that pins a key, judge the certificate after the handshake, and just
 * leave. */
static const char *judge(const struct tls_session *tls)
{
    if (tls_alert_is_about_certificate((unsigned)tls->alert))
        return TLS_REJECTED;
    if (tls->established && (tls->clear[SENT].parts || tls->clear[RECEIVED].parts || tls->cut))
        return TLS_COMPLETED;
    return tls->broken ? TLS_FAILED : TLS_ABANDONED;
}

static void describe(struct session *session, json_object *line)
{
    const struct tls_session *tls = session->tls;
    json_object *marks = json_object_new_array();

    json_set_text(line, "handshake", judge(tls));
    json_set_text(line, "alert", tls->alert ? SSL_alert_desc_string_long(tls->alert) : NULL);
    journal_keep(&session->internet->journal, line, "sent", stream_whole(&tls->clear[SENT]));
    journal_keep(&session->internet->journal, line, "received", stream_whole(&tls->clear[RECEIVED]));
    json_set(line, "turns", tls->turns);
    json_set(line, "marks", marks);
    for (size_t i = 0; i < tls->clear[SENT].parts; i++) {
        json_object *mark = json_append_object(marks);

        json_set_int(mark, "offset", (int64_t)tls->clear[SENT].marks[i].offset);
        json_set_int(mark, "time", tls->clear[SENT].marks[i].time);
    }
}

void tls_end(struct session *session)
{
    struct tls_session *tls = session->tls;

    if (!tls)
        return;

    json_object *line = session_describe(session, "tls");

    describe(session, line);
    journal_add(&session->internet->journal, line);
    session->internet->journal.omitted += tls->cut;
    stream_free(&tls->clear[SENT]);
    stream_free(&tls->clear[RECEIVED]);
    SSL_free(tls->connection);
    free(tls);
    session->tls = NULL;
}
