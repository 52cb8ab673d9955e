#include "reports/evidence/json_line.h"

#include <simdjson.h>

struct json_line {
    simdjson::dom::parser parser;
};

json_line *json_line_make()
{
    return new json_line;
}

void json_line_free(json_line *line)
{
    delete line;
}

bool json_line_read(json_line *line, const uint8_t *bytes, size_t length,
                    void (*take)(void *, const json_pair *), void *context)
{
    simdjson::dom::object object;
    simdjson::dom::array items;

    if (line->parser.parse(bytes, length).get(object))
        return false;
    for (auto member : object) {
        json_pair pair = {member.key.data(), VALUE_NUMBER, 0, ""};
        auto give = [&](value_type type) { pair.type = type, take(context, &pair); };

        if (!member.value.get(pair.number))
            give(VALUE_NUMBER);
        else if (!member.value.get(pair.text))
            give(VALUE_TEXT);
        else if (member.value.is_bool() && member.value.get_bool().value_unsafe())
            give(VALUE_TRUE);
        else if (!member.value.get(items))
            for (auto item : items)
                if (!item.get(pair.text))
                    give(VALUE_ITEM);
    }
    return true;
}
