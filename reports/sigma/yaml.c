#include "reports/sigma/yaml.h"

#include <yaml.h>

#include "common/text.h"

/* Aliases can make a small file stand for a huge or an endless value. */
#define MAX_DEPTH 16
#define MAX_NODES 1000000

struct conversion {
    yaml_document_t *document;
    size_t nodes;
    struct error *error;
};

static bool convert(struct conversion *conversion, int index, int depth, json_object **value);

static bool fail_at(const struct conversion *conversion, const yaml_node_t *node, const char *reason)
{
    return error_set(conversion->error, "line %zu: %s", node->start_mark.line + 1, reason);
}

static bool convert_pair(struct conversion *conversion, const yaml_node_pair_t *pair, int depth,
                         json_object *map)
{
    const yaml_node_t *key = yaml_document_get_node(conversion->document, pair->key);
    json_object *value = NULL;

    if (key->type != YAML_SCALAR_NODE)
        return fail_at(conversion, key, "a key is not a text");
    if (json_object_object_get_ex(map, (const char *)key->data.scalar.value, NULL))
        return fail_at(conversion, key, "this key is there already");

    bool ok = convert(conversion, pair->value, depth + 1, &value);

    json_set(map, (const char *)key->data.scalar.value, value);
    return ok;
}

/* Sets `value` even if it fails. */
static bool convert(struct conversion *conversion, int index, int depth, json_object **value)
{
    const yaml_node_t *node = yaml_document_get_node(conversion->document, index);
    bool ok = true;

    if (depth > MAX_DEPTH || ++conversion->nodes > MAX_NODES)
        return fail_at(conversion, node, "it is nested too deeply, or its aliases make it too large");
    if (node->type == YAML_SCALAR_NODE) {
        const char *text = (const char *)node->data.scalar.value;
        bool is_null =
            node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE && (!*text || text_fits_any(text, "null ~"));

        *value = is_null ? NULL : json_object_new_string(text);
    } else if (node->type == YAML_SEQUENCE_NODE) {
        *value = json_object_new_array();
        for (yaml_node_item_t *item = node->data.sequence.items.start;
             ok && item < node->data.sequence.items.top; item++) {
            json_object *element = NULL;

            ok = convert(conversion, *item, depth + 1, &element);
            json_append(*value, element);
        }
    } else {
        *value = json_object_new_object();
        for (yaml_node_pair_t *pair = node->data.mapping.pairs.start;
             ok && pair < node->data.mapping.pairs.top; pair++)
            ok = convert_pair(conversion, pair, depth, *value);
    }
    return ok;
}

static bool add_document(yaml_document_t *document, json_object *documents, struct error *error)
{
    json_object *value = NULL;
    bool ok = convert(&(struct conversion){document, 0, error}, 1, 0, &value);

    if (ok && value) {
        json_object *entry = json_append_object(documents);

        json_set_int(entry, "line", (int64_t)yaml_document_get_root_node(document)->start_mark.line + 1);
        json_set(entry, "value", json_object_get(value));
    }
    json_object_put(value);
    return ok;
}

/* For a byte that is not UTF-8, libyaml gives only an offset. */
static size_t line_of_problem(const yaml_parser_t *parser, struct cursor text)
{
    size_t line = 1;

    if (parser->error != YAML_READER_ERROR)
        return parser->problem_mark.line + 1;
    for (size_t i = 0; i < parser->problem_offset && i < text.left; i++)
        line += text.data[i] == '\n';
    return line;
}

bool yaml_read(struct cursor text, json_object *documents, struct error *error)
{
    yaml_parser_t parser;
    bool ok = true;

    if (!yaml_parser_initialize(&parser))
        abort();
    yaml_parser_set_input_string(&parser, text.data, text.left);
    for (bool more = true; ok && more;) {
        yaml_document_t document;

        if (!yaml_parser_load(&parser, &document)) {
            ok = error_set(error, "line %zu: %s", line_of_problem(&parser, text), parser.problem);
            break;
        }
        more = yaml_document_get_root_node(&document) != NULL;
        ok = !more || add_document(&document, documents, error);
        yaml_document_delete(&document);
    }
    yaml_parser_delete(&parser);
    return ok;
}
