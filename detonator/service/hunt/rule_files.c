#include "detonator/service/hunt/rule_files.h"

#include <ctype.h>
#include <fcntl.h>
#include <string.h>

#include "common/limits.h"
#include "common/stored/digest.h"
#include "common/text.h"
#include "detonator/results/analyse.h"
#include "detonator/service/storage/trees.h"

#define STEM_BYTES 48

static bool check_catalogue(json_object *catalogue, struct error *error)
{
    json_object *sigma = json_get(catalogue, "sigma"), *skipped = json_get(catalogue, "skipped");
    size_t usable = json_count(json_get(catalogue, "yara"));
    const char *cause = "";

    if (json_count(skipped)) {
        const char *sentence = json_as_text(json_at(skipped, 0)), *rest = strstr(sentence, ": ");

        return error_refuse(error, "%s", rest ? rest + 2 : sentence);
    }
    for (size_t i = 0; i < json_count(sigma); i++) {
        if (json_text_is(json_at(sigma, i), "status", "unused"))
            cause = json_text(json_at(sigma, i), "reason");
        else
            usable++;
    }
    return usable || error_refuse(error, "none of the rules can match%s%s", *cause ? ": " : "", cause);
}

json_object *rule_files_check(const struct buffer *tried, struct error *error)
{
    struct buffer plan = {0};
    struct reports reports = {0};
    json_object *catalogue = NULL;

    rule_plan_add(&plan, PLAN_LIST, "");
    buffer_add(&plan, tried->data, tried->length);
    if (analyse_ask(NULL, &plan, &(struct progress){0}, &reports, error))
        catalogue = json_parse_object(reports.json.data, reports.json.length);
    if (reports.json.length && !check_catalogue(catalogue, error)) {
        json_object_put(catalogue);
        catalogue = NULL;
    }
    reports_free(&reports);
    buffer_free(&plan);
    return catalogue;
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

/* A file is named for the rules in it, so that a new version takes the old one's place whatever it was
 * called. */
static char *name_for_rules(const char *entry, json_object *catalogue)
{
    json_object *rules = json_get(catalogue, *entry == PLAN_YARA ? "yara" : "sigma"),
                *path = json_bytes(entry + 1, strlen(entry + 1));
    const char *key = *entry == PLAN_YARA ? "rule" : "id";
    struct buffer names = {0};

    for (size_t i = 0; i < json_count(rules); i++) {
        json_object *rule = json_at(rules, i);
        const char *place = json_text(rule, "file");

        if (text_starts_with(place, json_as_text(path)) && strchr(",", place[strlen(json_as_text(path))]))
            buffer_printf(&names, "%s\n", json_text(rule, key));
    }

    char *name =
        xasprintf("%.16s.%s", digest_of_text(buffer_text(&names)).hex, ending_of((enum plan_entry) * entry));

    json_object_put(path);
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
            json_put_flag(digests, digest.hex, true);
    return digests;
}

static void remove_entry(struct buffer *plan, const char *path)
{
    struct buffer rest = {0};

    for (const char *entry = NULL; (entry = rule_plan_next(plan, entry));)
        if (strcmp(entry + 1, path) != 0)
            buffer_add(&rest, entry, strlen(entry) + 1);
    buffer_free(plan);
    *plan = rest;
}

bool rule_files_add(struct buffer *plan, const struct buffer *tried, json_object *catalogue,
                    struct storage *storage, bool keeping, struct error *error)
{
    json_object *loaded = digest_rule_files(plan);
    struct digest digest;
    bool ok = true;

    for (const char *entry = NULL; ok && (entry = rule_plan_next(tried, entry));) {
        ok = digest_of_path(entry + 1, &digest, error);
        if (!ok || json_get(loaded, digest.hex))
            continue;

        char *name = name_for_rules(entry, catalogue), *path = xasprintf("%s/%s", storage->rules, name);

        ok = !keeping || keep(entry, storage, name, error);
        remove_entry(plan, path);
        rule_plan_add(plan, (enum plan_entry) * entry, keeping ? path : entry + 1);
        json_put_flag(loaded, digest.hex, true);
        free(path);
        free(name);
    }
    json_object_put(loaded);
    return ok;
}
