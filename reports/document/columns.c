#include "reports/document/columns.h"

json_object *columns_add(json_object *object, const struct column *columns)
{
    for (; !columns->key || *columns->key; columns++)
        columns->key ? (void)json_set(object, columns->key, columns->value)
                     : (void)json_object_put(columns->value);
    return object;
}

json_object *column_rows(const GPtrArray *rows, json_object *(*write)(const void *row))
{
    json_object *array = json_object_new_array();

    FOR_EACH (const void, row, rows)
        json_append(array, write(row));
    return array;
}

json_object *column_text(const void *text)
{
    return text ? json_object_new_string(text) : NULL;
}

json_object *column_new_text(char *text)
{
    json_object *value = column_text(text);

    free(text);
    return value;
}

json_object *column_texts(const GPtrArray *texts)
{
    return column_rows(texts, column_text);
}

json_object *column_flag(bool flag)
{
    return json_object_new_boolean(flag);
}

json_object *column_process(const struct process *process)
{
    return process->id ? json_object_new_int64(process->id) : NULL;
}
