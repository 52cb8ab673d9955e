#include <fuzzy.h>
#include <openssl/evp.h>
#include <time.h>
#include <zlib.h>

#include "reports/exports/sandbox/inside.h"

json_object *sandbox_add_row(json_object *list, json_object *from, const char *const *pairs)
{
    json_object *row = json_append_object(list);

    for (; *pairs; pairs += 2)
        json_set(row, pairs[0], json_object_get(json_member(from, pairs[1])));
    return row;
}

json_object *sandbox_flatten(json_object *tree)
{
    json_object *report = json_object_new_object();

    json_object_object_foreach (tree, key, value)
        json_set(report, key, json_object_get(value));
    return EXTEND(report, {"signatures", tree_rows(tree, "/signatures", "id")},
                  {"yara", tree_rows(tree, "/yara", NULL)},
                  {"dropped", tree_rows(tree, "/dropped", "sha256")},
                  {"configs", tree_rows(tree, "/configs", NULL)},
                  {"network", OBJECT({"connections", tree_rows(tree, "/network/connections", NULL)},
                                     {"dns", tree_rows(tree, "/network/dns", NULL)},
                                     {"http", tree_rows(tree, "/network/http", NULL)},
                                     {"alerts", tree_rows(tree, "/network/alerts", NULL)})});
}

json_object *sandbox_date(double seconds)
{
    time_t whole = seconds > 0 && seconds < 1e11 ? (time_t)seconds : 0;
    char text[32];

    strftime(text, sizeof text, "%F %T", gmtime_r(&whole, &(struct tm){0}));
    return column_text(text);
}

json_object *sandbox_pids(json_object *report, json_object *row)
{
    json_object *pids = json_object_new_array(),
                *process = json_at(json_member(report, "processes"), (size_t)json_int(row, "process") - 1);

    if (process)
        json_append(pids, json_object_get(json_member(process, "pid")));
    return pids;
}

static json_object *list_matches(json_object *report, const char *sha256)
{
    json_object *list = json_object_new_array();

    FOR_EACH_ROW (match, json_member(report, "yara"))
        if (sha256 ? json_text_is(match, "target", sha256) : json_text_is(match, "where", "sample"))
            json_set(ADD_ROW(list, match, "name", "rule"), "meta",
                     OBJECT(AS("description", json_text(match, "description"))));
    return list;
}

json_object *sandbox_describe_file(json_object *report, json_object *given, const char *folder)
{
    const char *sha256 = json_text(given, "sha256"),
               *path = json_as_text(json_at(json_member(given, "paths"), 0));
    json_object *file = OBJECT(AS("name", !folder ? json_text(given, "name")
                                          : *path ? path_name(path)
                                                  : sha256),
                               FORMAT("path", "%s%s", folder ?: "binary", folder ? sha256 : ""),
                               AS("size", json_int(given, "size")), AS("type", json_text(given, "type")),
                               AS("sha256", sha256), {"yara", list_matches(report, folder ? sha256 : NULL)},
                               {"urls", json_object_new_array()});

    json_share_each(file, given, HASHES);
    return folder ? EXTEND(file, NULL_UNLESS(*path, "filepath", path), {"pids", sandbox_pids(report, given)})
                  : file;
}

json_object *sandbox_pictures(json_object *report)
{
    json_object *pictures = json_object_new_array();

    FOR_EACH_ROW (shot, json_member(json_member(report, "windows"), "screenshots"))
        if (*json_text(shot, "png"))
            json_append_text(pictures, json_text(shot, "png"));
    FOR_EACH_ROW (page, json_member(json_member(report, "browser"), "pages"))
        if (*json_text(page, "screenshot"))
            json_append_text(pictures, json_text(page, "screenshot"));
    return pictures;
}

static void add_hash(json_object *row, const char *key, const EVP_MD *kind, struct cursor bytes)
{
    unsigned char raw[EVP_MAX_MD_SIZE];
    struct buffer text = {0};
    unsigned length = 0;

    EVP_Digest(bytes.data, bytes.left, raw, &length, kind, NULL);
    for (unsigned i = 0; i < length; i++)
        buffer_printf(&text, "%02x", raw[i]);
    json_set(row, key, column_new_text(buffer_release(&text)));
}

static void add_hashes(json_object *row, bool (*fetch)(const char *sha256, struct cursor *bytes))
{
    char ssdeep[FUZZY_MAX_RESULT] = "";
    struct cursor bytes;

    if (!json_object_is_type(row, json_type_object) || json_flag(row, "simulated") ||
        !fetch(json_text(row, "sha256"), &bytes))
        return;
    add_hash(row, "md5", EVP_md5(), bytes);
    add_hash(row, "sha1", EVP_sha1(), bytes);
    add_hash(row, "sha512", EVP_sha512(), bytes);
    add_hash(row, "sha3_384", EVP_sha3_384(), bytes);
    fuzzy_hash_buf(bytes.data, (uint32_t)bytes.left, ssdeep);
    EXTEND(row, FORMAT("crc32", "%08lX", crc32_z(0, bytes.data, bytes.left)),
           AS("ssdeep", (const char *)ssdeep));
    unmap_file(bytes);
}

void sandbox_add_hashes(json_object *report, bool (*fetch)(const char *sha256, struct cursor *bytes))
{
    json_object *dropped = tree_rows(report, "/dropped", "sha256");

    add_hashes(json_member(report, "sample"), fetch);
    FOR_EACH_ROW (file, dropped)
        add_hashes(file, fetch);
    FOR_EACH_ROW (dump, json_member(report, "memory"))
        add_hashes(dump, fetch);
    json_object_put(dropped);
}
