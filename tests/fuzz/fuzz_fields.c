/* A submitter's options, as the API and the watched folder take them. An input is a NAME.detonate.json. */
#include "detonator/service/fields.h"
#include "detonator/service/order.h"
#include "tests/fuzz/fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct options defaults;
    const struct service service = {.home = "/nonexistent", .options = &defaults};
    json_object *fields = json_object_new_object(), *order = order_begin(&service);
    struct buffer text = {0};
    struct error error;
    int64_t date;
    bool flag;

    buffer_add(&text, data, size);
    if (fields_add_json(fields, &text, &error) && order_take_fields(&service, order, fields, &error))
        require_valid_json(order);
    fields_check_known(fields, ORDER_FIELDS, &error);
    fields_date(fields, "since", &date, &error);
    fields_flag(fields, "apply", &flag, &error);
    buffer_free(&text);
    order_free(order);
    json_object_put(fields);
    return 0;
}
