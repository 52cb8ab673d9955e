/* Commenting on a task, and overruling its verdict. */
#include "detonator/service/queue/rulings.h"

#include <string.h>

#include "detonator/service/api/api.h"
#include "reports/analysis/role.h"

/* `need` says why the field cannot be left out, or is NULL if it can. */
static bool check_words(struct exchange *exchange, const char *name, const char *need, struct error *error)
{
    const char *text = fields_text(exchange->fields, name) ?: "";

    if (need && !text[strspn(text, " \t\r\n")])
        return error_refuse(error, "%s", need);
    return (strlen(text) <= LIMIT_COMMENT_BYTES ||
            error_refuse(error, "the %s may have %d bytes", name, LIMIT_COMMENT_BYTES)) &&
           api_check_task(exchange, exchange->numbers[0], error);
}

static bool conclude(struct exchange *exchange, bool done, const char *event, const char *what,
                     struct error *error)
{
    if (!done)
        return exchange_refused_as(exchange, MHD_HTTP_CONFLICT, error);
    exchange_log(exchange, event, exchange->numbers[0], what);
    return api_task(exchange, error);
}

bool api_comment(struct exchange *exchange, struct error *error)
{
    return check_words(exchange, "text", "a comment needs a text", error) &&
           conclude(exchange,
                    queue_comment(exchange->queue, exchange->numbers[0],
                                  fields_text(exchange->fields, "text"), exchange_who(exchange), error),
                    "commented", NULL, error);
}

static bool rule(struct exchange *exchange, const char *verdict, struct error *error)
{
    return conclude(exchange,
                    queue_overrule(exchange->queue, exchange->numbers[0], verdict,
                                   fields_text(exchange->fields, "reason"), exchange_who(exchange), error),
                    verdict ? "overruled" : "restored", verdict, error);
}

bool api_overrule(struct exchange *exchange, struct error *error)
{
    const char *verdict = NULL;

    return fields_choice(exchange->fields, "verdict", (const char *[]){ANALYSIS_LABELS, NULL}, &verdict,
                         error) &&
           (verdict || error_refuse(error, "overruling needs a verdict")) &&
           check_words(exchange, "reason", "overruling needs a reason, for whoever reads the task later",
                       error) &&
           rule(exchange, verdict, error);
}

bool api_restore_verdict(struct exchange *exchange, struct error *error)
{
    return check_words(exchange, "reason", NULL, error) && rule(exchange, NULL, error);
}
