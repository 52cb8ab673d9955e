/* The fields that Sysmon takes from a Windows program's file. */
#include "common/run_folder.h"
#include "reports/observation/observer.h"
#include "reports/static/program_for_windows.h"

#define MOST_FILES 100

static const struct {
    enum field field;
    const char *key;
} versions[] = {{FIELD_ORIGINAL_FILE_NAME, "OriginalFilename"},
                {FIELD_DESCRIPTION, "FileDescription"},
                {FIELD_PRODUCT, "ProductName"},
                {FIELD_COMPANY, "CompanyName"},
                {FIELD_FILE_VERSION, "FileVersion"}};

struct identity {
    const char *hashes, *signer, *texts[COUNT_OF(versions)];
};

static const struct identity *read_identity(struct arena *arena, struct cursor file)
{
    json_object *claims = program_for_windows_read_claims(file);
    struct identity identity = {.signer = arena_text(arena, json_text(claims, "signer"))};
    char *hashes =
        xasprintf("SHA1=%s,MD5=%s,SHA256=%s,IMPHASH=%s", digest_with("SHA1", file.data, file.left).hex,
                  digest_with("MD5", file.data, file.left).hex,
                  digest_with("SHA256", file.data, file.left).hex, json_text(claims, "imphash"));

    identity.hashes = arena_take(arena, g_ascii_strup(hashes, -1));
    for (size_t i = 0; i < COUNT_OF(versions); i++)
        identity.texts[i] = arena_text(arena, json_text(json_member(claims, "version"), versions[i].key));
    json_object_put(claims);
    free(hashes);
    return arena_copy(arena, &identity, sizeof identity);
}

static const struct identity *find_identity(struct observer *observer, const char *sha256)
{
    const struct model *model = observer->model;
    const struct identity *identity = map_get(observer->identities, sha256);
    struct cursor file;

    if (identity || (observer->identities && g_hash_table_size(observer->identities) >= MOST_FILES))
        return identity;
    if (text_is(sha256, model->record.entry.sha256)) {
        identity = read_identity(model->arena, model->evidence->entry);
    } else if (model->evidence->fetch(RUN_DROPPED, sha256, &file)) {
        identity = read_identity(model->arena, file);
        model->evidence->release(file);
    }
    return map_set(model->arena, &observer->identities, sha256, identity);
}

/* The system's files are Wine's, so they get only the name and the maker that Windows' would have. */
const char *observer_identify(struct observer *observer, struct fact *fact, const char *path)
{
    const char *sha256 = contents_find_for_windows(observer->model, path);
    const struct identity *identity = sha256 ? find_identity(observer, sha256) : NULL;

    if (!sha256 && text_fits(path, "C:\\windows\\*")) {
        fact_add(fact, FIELD_ORIGINAL_FILE_NAME, path_name(path));
        fact_add(fact, FIELD_COMPANY, "Microsoft Corporation");
        fact_add(fact, FIELD_PRODUCT, "Microsoft® Windows® Operating System");
        return "Microsoft Windows";
    }
    if (!identity)
        return NULL;
    fact_add(fact, FIELD_HASHES, identity->hashes);
    for (size_t i = 0; i < COUNT_OF(versions); i++)
        fact_add(fact, versions[i].field, identity->texts[i]);
    return *identity->signer ? identity->signer : NULL;
}
