#include "capture/decode/web/http.h"

#include <htp/htp.h>
#include <string.h>

#include "common/limits.h"
#include "common/text.h"

#define MAX_LINE_BYTES (64 * KIB)

struct http {
    htp_cfg_t *settings;
    htp_connp_t *parser;
    struct exchanges *exchanges;
    int64_t time;
};

static char *copy_text(const bstr *text)
{
    return text ? xasprintf("%.*s", (int)bstr_len(text), (const char *)bstr_ptr(text)) : xstrdup("");
}

static int begin_request(htp_tx_t *transaction)
{
    struct http *http = htp_connp_get_user_data(transaction->connp);
    struct http_exchange *exchange = exchanges_add(http->exchanges, http->time);

    htp_tx_set_user_data(transaction, exchange);
    return exchange ? HTP_OK : HTP_STOP;
}

/* libhtp makes up a transaction for a response that nothing asked for. It has no exchange. */
static struct http_message *message_of(const htp_tx_t *transaction, int direction)
{
    struct http_exchange *exchange = htp_tx_get_user_data(transaction);

    return exchange ? &exchange->messages[direction] : NULL;
}

static int take_request_line(htp_tx_t *transaction)
{
    struct http_exchange *exchange = htp_tx_get_user_data(transaction);

    if (exchange && !exchange->method) {
        exchange->method = copy_text(transaction->request_method);
        exchange->target = copy_text(transaction->request_uri);
    }
    return HTP_OK;
}

static void take_headers(struct http_message *message, const htp_table_t *headers)
{
    strings_free(&message->headers);
    for (size_t i = 0; i < htp_table_size(headers); i++) {
        const htp_header_t *header = htp_table_get_index(headers, i, NULL);

        strings_add(&message->headers, "%.*s: %.*s", (int)bstr_len(header->name), bstr_ptr(header->name),
                    (int)bstr_len(header->value), bstr_ptr(header->value));
    }
    message->has_headers = true;
}

static int take_request_headers(htp_tx_t *transaction)
{
    struct http_exchange *exchange = htp_tx_get_user_data(transaction);

    if (!exchange)
        return HTP_STOP;
    take_headers(&exchange->messages[SENT], transaction->request_headers);
    exchange->keeps_alive = transaction->request_protocol_number == HTP_PROTOCOL_1_1 &&
                            !strcasestr(http_header(&exchange->messages[SENT], "Connection"), "close");
    return HTP_OK;
}

static int take_response_headers(htp_tx_t *transaction)
{
    struct http_exchange *exchange = htp_tx_get_user_data(transaction);

    if (!exchange)
        return HTP_STOP;
    take_headers(&exchange->messages[RECEIVED], transaction->response_headers);
    exchange->status = transaction->response_status_number > 0 ? transaction->response_status_number : 0;
    return HTP_OK;
}

static int take_body(const htp_tx_data_t *part, int direction)
{
    struct http *http = htp_connp_get_user_data(part->tx->connp);
    struct http_message *message = message_of(part->tx, direction);

    if (message && part->data)
        exchanges_add_body(http->exchanges, message, (struct cursor){part->data, part->len});
    return HTP_OK;
}

static int take_request_body(htp_tx_data_t *part)
{
    return take_body(part, SENT);
}

static int take_response_body(htp_tx_data_t *part)
{
    return take_body(part, RECEIVED);
}

static int end_message(const htp_tx_t *transaction, int direction, int64_t promised, int64_t given)
{
    struct http_message *message = message_of(transaction, direction);

    if (message)
        message->whole = given >= promised;
    return HTP_OK;
}

static int end_request(htp_tx_t *transaction)
{
    return end_message(transaction, SENT, transaction->request_content_length,
                       transaction->request_message_len);
}

static int end_response(htp_tx_t *transaction)
{
    return end_message(transaction, RECEIVED, transaction->response_content_length,
                       transaction->response_message_len);
}

struct http *http_open(struct exchanges *exchanges)
{
    struct http *http = xcalloc(1, sizeof *http);
    htp_cfg_t *settings = http->settings = htp_config_create();

    if (!settings)
        abort();
    htp_config_set_log_level(settings, HTP_LOG_NONE);
    htp_config_set_field_limits(settings, MAX_LINE_BYTES, MAX_LINE_BYTES);
    htp_config_set_number_headers_limit(settings, 10 * LIMIT_REPORT_ITEMS);
    htp_config_set_parse_request_auth(settings, false);
    htp_config_set_parse_request_cookies(settings, false);
    htp_config_set_allow_space_uri(settings, true);
    htp_config_set_request_decompression(settings, exchanges->body_room > 0);
    htp_config_set_compression_bomb_limit(settings, LIMIT_CONTENT_BYTES);
    htp_config_set_compression_time_limit(settings, SIZE_MAX);
    htp_config_register_request_start(settings, begin_request);
    htp_config_register_request_line(settings, take_request_line);
    htp_config_register_request_headers(settings, take_request_headers);
    htp_config_register_request_body_data(settings, take_request_body);
    htp_config_register_request_complete(settings, end_request);
    htp_config_register_response_headers(settings, take_response_headers);
    htp_config_register_response_body_data(settings, take_response_body);
    htp_config_register_response_complete(settings, end_response);
    http->exchanges = exchanges;
    http->parser = htp_connp_create(settings);
    if (!http->parser)
        abort();
    htp_connp_set_user_data(http->parser, http);
    htp_connp_open(http->parser, NULL, 0, NULL, 0, NULL);
    return http;
}

void http_free(struct http *http)
{
    if (!http)
        return;
    htp_connp_destroy_all(http->parser);
    htp_config_destroy(http->settings);
    free(http);
}

bool http_take(struct http *http, int direction, struct cursor bytes, int64_t time)
{
    http->time = time;
    return !bytes.left || (direction == SENT ? htp_connp_req_data : htp_connp_res_data)(
                              http->parser, NULL, bytes.data, bytes.left) == HTP_STREAM_DATA;
}

void http_finish(struct http *http)
{
    htp_connp_close(http->parser, NULL);
}
