/* What the archives that Cuckoo and CAPE hand out have in them. */
#include "reports/exports/sandbox/inside.h"

static void add_files(json_object *entries, json_object *files)
{
    FOR_EACH_ROW (file, files)
        ADD_ROW(entries, file, "name", "path", "sha256", "sha256", "pid", "pid");
}

static json_object *list_entries(json_object *report, json_object *document, const char *name)
{
    json_object *entries = json_object_new_array(), *pictures = sandbox_pictures(report);

    json_append(entries, OBJECT(AS("name", name), AS("text", json_pretty(document))));
    add_files(entries, json_member(document, "dropped"));
    for (size_t i = 0; i < json_count(pictures); i++)
        json_set_text(ADD_ROW(entries, json_at(json_member(document, "screenshots"), i), "name", "path"),
                      "base64", json_as_text(json_at(pictures, i)));
    json_object_put(pictures);
    return entries;
}

void export_cuckoo_archive(struct buffer *text, json_object *tree)
{
    json_object *report = sandbox_flatten(tree), *document = cuckoo_describe(report);

    export_json(text, OBJECT({"entries", list_entries(report, document, "reports/report.json")}));
    json_object_put(document);
    json_object_put(report);
}

/* files.json has a line for each dropped file, with its path in the guest. */
void export_cape_archive(struct buffer *text, json_object *tree)
{
    json_object *report = sandbox_flatten(tree), *document = cape_describe(report),
                *entries = list_entries(report, document, "reports/lite.json");
    struct buffer lines = {0};

    add_files(entries, json_member(document, "procdump"));
    add_files(entries, json_member(json_member(document, "CAPE"), "payloads"));
    FOR_EACH_ROW (file, json_member(document, "dropped")) {
        json_object *line =
            OBJECT(AS("path", json_text(file, "path")), AS("category", "files"),
                   AS("filepath", json_text(file, json_member(file, "filepath") ? "filepath" : "name")));

        json_share(line, "pids", file);
        buffer_printf(&lines, "%s\n", json_compact(line));
        json_object_put(line);
    }
    json_append(entries, OBJECT(AS("name", "files.json"), {"text", column_new_text(buffer_release(&lines))}));
    export_json(text,
                OBJECT({"entries", entries},
                       {"configs", json_object_get(json_member(json_member(document, "CAPE"), "configs"))}));
    json_object_put(document);
    json_object_put(report);
}
