#include "detonator/service/hunt/rule_files.h"

#include <ctype.h>
#include <fcntl.h>
#include <string.h>

#include "common/limits.h"
#include "common/stored/digest.h"
#include "common/text.h"
#include "detonator/results/analyse.h"

#define STEM_BYTES 48

static bool check_catalogue(json_object *catalogue, struct error *error)
{
    json_object *sigma = json_member(catalogue, "sigma"), *errors = json_member(catalogue, "errors");
    size_t usable = json_count(json_member(catalogue, "yara"));
    const char *cause = "";

    if (json_count(errors))
        return error_refuse(error, "%s", json_as_text(json_at(errors, 0)));
    if (json_count(json_member(catalogue, "mistakes")))
        return error_refuse(error, "%s", json_as_text(json_at(json_member(catalogue, "mistakes"), 0)));
    FOR_EACH_ROW (row, sigma) {
        if (json_text_is(row, "status", "unused"))
            cause = json_text(row, "reason");
        else
            usable++;
    }
    return usable || error_refuse(error, "none of the rules can match%s%s", *cause ? ": " : "", cause);
}

json_object *rule_files_list(const struct buffer *tried, struct error *error)
{
    struct buffer plan = {0};
    struct reports reports = {0};
    json_object *catalogue = NULL;

    rule_plan_add(&plan, PLAN_LIST, "");
    buffer_add(&plan, tried->data, tried->length);
    if (analyse_ask(NULL, &plan, &(struct progress){0}, &reports, error) &&
        !(catalogue = json_parse_object(reports.json.data, reports.json.length)))
        error_set(error, "the list of rules cannot be read");
    reports_free(&reports);
    buffer_free(&plan);
    return catalogue;
}

json_object *rule_files_check(const struct buffer *tried, struct error *error)
{
    json_object *catalogue = rule_files_list(tried, error);

    if (!catalogue || check_catalogue(catalogue, error))
        return catalogue;
    json_object_put(catalogue);
    return NULL;
}

/* A Sigma rule's place is its file, and then ", line N". */
static void add_row(json_object *rows, const char *kind, json_object *rule)
{
    bool is_yara = strcmp(kind, "yara") == 0;
    const char *place = json_text(rule, "file"), *comma = is_yara ? NULL : strrchr(place, ',');
    json_object *row = json_append_object(rows);

    json_set_text(row, "kind", kind);
    json_set_text(row, "rule", json_text(rule, is_yara ? "rule" : "id"));
    json_set_text(row, "title", json_text(rule, is_yara ? "rule" : "title"));
    FOR_EACH_WORD (key, "name", "level", "author")
        json_set_text(row, key, json_text(rule, key));
    json_set(row, "file",
             json_object_new_string_len(place, (int)(comma ? (size_t)(comma - place) : strlen(place))));
    json_set_int(row, "line", comma ? strtol(comma + strcspn(comma, "0123456789"), NULL, 10) : 0);
}

json_object *rule_files_rows(json_object *catalogue)
{
    json_object *rows = json_object_new_array();

    FOR_EACH_WORD (kind, "sigma", "yara")
        FOR_EACH_ROW (row, json_member(catalogue, kind))
            if (*kind == 'y' || *json_text(row, "id"))
                add_row(rows, kind, row);
    return rows;
}

json_object *rule_files_pack(const struct buffer *tried, struct error *error)
{
    json_object *files = json_object_new_array();

    for (const char *entry = NULL; files && (entry = rule_plan_next(tried, entry));) {
        json_object *file = json_append_object(files);
        struct buffer text = {0};
        bool ok = read_file(AT_FDCWD, entry + 1, LIMIT_RULE_FILE_BYTES, &text, error);

        json_set_bytes(file, "name", basename(entry + 1));
        json_set_text(file, "kind", *entry == PLAN_YARA ? "yara" : "sigma");
        json_set(file, "text", json_bytes(text.data, text.length));
        buffer_free(&text);
        if (!ok) {
            json_object_put(files);
            files = NULL;
        }
    }
    return files;
}

static char *make_stem(const char *name)
{
    char *stem = xasprintf("%.*s", STEM_BYTES, basename(name)), *dot = strrchr(stem, '.');

    if (dot)
        *dot = '\0';
    for (char *letter = stem; *letter; letter++)
        *letter = (char)(isalnum((unsigned char)*letter) || *letter == '-' ? *letter : '_');
    return stem;
}

static const char *ending_of(enum plan_entry kind)
{
    return kind == PLAN_YARA ? "yar" : "yml";
}

bool rule_files_unpack(json_object *files, const char *folder, struct buffer *tried, struct error *error)
{
    bool ok = make_folders(folder, error);

    for (size_t i = 0; ok && i < json_count(files); i++) {
        json_object *file = json_at(files, i);
        enum plan_entry kind = json_text_is(file, "kind", "yara") ? PLAN_YARA : PLAN_SIGMA;
        char *stem = make_stem(json_text(file, "name")),
             *path = xasprintf("%s/%zu-%s.%s", folder, i + 1, stem, ending_of(kind));
        struct buffer text = {0};

        text_unescape(&text, json_text(file, "text"));
        ok =
            (kind != PLAN_YARA || !text_find_include(buffer_text(&text)) ||
             error_refuse(error, "%s includes another file, which a rule that is sent to the service may not",
                          json_text(file, "name"))) &&
            write_file(AT_FDCWD, path, text.data, text.length, error);
        rule_plan_add(tried, kind, path);
        buffer_free(&text);
        free(path);
        free(stem);
    }
    return ok;
}

static bool is_from(json_object *row, const char *entry)
{
    json_object *path = json_bytes(entry + 1, strlen(entry + 1));
    bool is_its = json_text_is(row, "file", json_as_text(path));

    json_object_put(path);
    return is_its;
}

/* A file is named for the rules in it, so that a new version replaces the old one whatever it was called. */
static char *name_for_rules(const char *entry, json_object *rows)
{
    struct buffer names = {0};

    FOR_EACH_ROW (row, rows)
        if (is_from(row, entry))
            buffer_printf(&names, "%s\n", json_text(row, "rule"));

    char *name =
        xasprintf("%.16s.%s", digest_of_text(buffer_text(&names)).hex, ending_of((enum plan_entry) * entry));

    buffer_free(&names);
    return name;
}

static bool keep(const char *entry, struct storage *storage, const char *name, struct error *error)
{
    struct buffer text = {0};
    bool ok =
        read_file(AT_FDCWD, entry + 1, LIMIT_RULE_FILE_BYTES, &text, error) &&
        (*entry != PLAN_YARA || !text_find_include(buffer_text(&text)) ||
         error_refuse(
             error,
             "%s includes another file, so it cannot be copied; add it to detonator.conf, and apply it then",
             entry + 1)) &&
        storage->keep_rule(storage, name, entry + 1, error) && storage->fetch_rules(storage, error);

    buffer_free(&text);
    return ok;
}

static json_object *digest_rule_files(const struct buffer *plan)
{
    json_object *digests = json_object_new_object();
    struct digest digest;
    struct error ignored;

    for (const char *entry = NULL; (entry = rule_plan_next(plan, entry));)
        if ((*entry == PLAN_YARA || *entry == PLAN_SIGMA) && digest_of_path(entry + 1, &digest, &ignored))
            json_set_flag(digests, digest.hex, true);
    return digests;
}

bool rule_files_add(struct buffer *plan, const struct buffer *tried, json_object *rows,
                    struct storage *storage, bool keeping, struct error *error)
{
    json_object *loaded = digest_rule_files(plan);
    struct digest digest;
    bool ok = true;

    for (const char *entry = NULL; ok && (entry = rule_plan_next(tried, entry));) {
        ok = digest_of_path(entry + 1, &digest, error);
        if (!ok || json_member(loaded, digest.hex))
            continue;

        char *name = name_for_rules(entry, rows), *path = xasprintf("%s/%s", storage->rules, name);

        ok = !keeping || keep(entry, storage, name, error);
        FOR_EACH_ROW (row, rows)
            if (is_from(row, entry))
                json_set_bytes(row, "kept", path);
        rule_plan_remove(plan, path);
        rule_plan_add(plan, (enum plan_entry) * entry, keeping ? path : entry + 1);
        json_set_flag(loaded, digest.hex, true);
        free(path);
        free(name);
    }
    json_object_put(loaded);
    return ok;
}
