/* The report's `network`. */
#include "reports/document/sections.h"

/* clang-format off */
#define PLACE AS("proto", it->at.proto), AS("dst", it->at.dst)
#define WHO_AND_WHEN AS("process", it->at.process), TIME("t", it->at.time)
#define EXCHANGE AS("dst", it->at.dst), AS("dport", it->at.dport), WHO_AND_WHEN, AS("encrypted", it->at.encrypted), \
    AS("simulated", it->at.simulated), AS("count", it->at.count)

WRITER(connection, struct connection, PLACE, AS("dport", it->at.dport), IS(sport), IS(name), IS(service),
       AS("process", it->at.process), AS("result", connection_result_name(it->result)),
       AS("simulated", it->at.simulated), IS(scan), AS("count", it->at.count), IS(bytes_sent), IS(sent),
       IS(bytes_received), IS(received), TIME("t", it->at.time), TIME("t_last", it->at.last_time))
WRITER(scan, struct scan, PLACE, NULL_UNLESS(!it->at.dst, "dport", it->at.dport), IS(targets), IS(answered),
       WHO_AND_WHEN)
WRITER(beacon, struct beacon, PLACE, AS("dport", it->at.dport), IS(name), AS("count", it->at.count),
       TIME("period", it->period), WHO_AND_WHEN)
WRITER(listener, struct endpoint, IS(proto), AS("address", it->dst), AS("port", it->dport),
       AS("process", it->process->id))
WRITER(query, struct dns_query, EXCHANGE, IS(query), IS(type), IS(result), IS(answers))
WRITER(response, struct http_response, IS(headers), IS(size), IS(sha256))
WRITER(request, struct http_request, EXCHANGE, IS(version), IS(method), IS(url), IS(host), IS(headers), IS(body), IS(body_size),
       NULL_UNLESS(it->status, "status", it->status), {"response", it->response ? response(it->response) : NULL})
WRITER(stream, struct tls_stream, IS(sent), IS(received))
WRITER(session, struct tls_session, EXCHANGE, IS(transport), IS(sni), IS(ja3), IS(ja4), IS(handshake), IS(alert),
       ROWS("streams", it->streams, stream))
WRITER(attachment, struct attachment, IS(name), IS(sha256))
WRITER(mail, struct conversation, EXCHANGE, IS(to), IS(host), IS(from), IS(user), IS(password), IS(subject), IS(body),
       ROWS("attachments", it->attachments, attachment))
WRITER(irc, struct conversation, EXCHANGE, IS(host), IS(nick), IS(user), IS(password), IS(channels), IS(sent),
       IS(received))
WRITER(ftp, struct conversation, EXCHANGE, IS(host), IS(user), IS(password), IS(commands))
WRITER(message, struct web_message, IS(type), IS(size), IS(text))
WRITER(websocket, struct web_socket, EXCHANGE, IS(url), ROWS("sent", it->messages[0], message),
       ROWS("received", it->messages[1], message))
WRITER(login, struct login, EXCHANGE, IS(service), IS(host), IS(user), IS(password), IS(key), IS(commands))
WRITER(alert, struct alert, AS("proto", it->at.proto), EXCHANGE, IS(sid), IS(rev), IS(signature), IS(category), IS(severity))
/* clang-format on */

json_object *section_network(const struct traffic *it)
{
    return OBJECT(ROWS("connections", it->connections, connection), ROWS("scans", it->scans.rows, scan),
                  ROWS("beacons", it->beacons, beacon), ROWS("listening", it->listening.rows, listener),
                  ROWS("dns", it->dns.rows, query), ROWS("http", it->http.rows, request),
                  ROWS("tls", it->tls.rows, session), ROWS("mail", it->mail.rows, mail),
                  ROWS("irc", it->irc.rows, irc), ROWS("ftp", it->ftp.rows, ftp),
                  ROWS("websockets", it->websockets.rows, websocket), ROWS("logins", it->logins.rows, login),
                  ROWS("alerts", it->alerts.rows, alert));
}
