#include "reports/judgement/embedded.h"

#include <string.h>

#include "common/limits.h"
#include "common/run_folder.h"
#include "reports/static/commands.h"
#include "reports/static/values.h"

#define WINDOWS_SCRIPTS "C:*.ps1 C:*.vbs C:*.js C:*.hta C:*.wsf C:*.bat C:*.cmd"

struct finding_values {
    struct listing *listing;
    const char *role;
    struct cursor files[2]; /* a value that is in one of these is left out */
    bool is_interpreter;    /* its libraries fill its memory with names and links */
    size_t count;
    GHashTable *met;
};

static bool is_in_file(const struct finding_values *search, const char *value)
{
    const struct model *model = search->listing->model;

    for (size_t i = 0; i < COUNT_OF(search->files); i++)
        if (search->files[i].left &&
            memmem(search->files[i].data, search->files[i].left, value, strlen(value)))
            return true;
    FOR_EACH (const struct bait, bait, model->record.bait)
        if (*bait->host && strstr(value, bait->host))
            return true;
    return false;
}

static bool is_well_known(const struct finding_values *search, const char *value)
{
    const char *host = strstr(value, "://") ? strstr(value, "://") + strlen("://") : value;
    char *name = xasprintf("%.*s", (int)strcspn(host, ":/"), host);
    bool is_known = well_known_find(search->listing->well_known, name) != HOST_UNKNOWN;

    free(name);
    return is_known;
}

/* Four numbers with no port may be a version, and a key is nothing that can be blocked. */
static void take_value(void *context, const char *type, const char *found)
{
    struct finding_values *search = context;
    struct listing *listing = search->listing;
    struct arena *arena = listing->model->arena;
    bool is_bare = text_is(type, "host"), is_config = text_is(search->role, "config");

    if (search->count >= LIMIT_MEMORY_INDICATORS || (is_bare && search->is_interpreter) ||
        map_tally(arena, &search->met, found) || is_in_file(search, found) ||
        (text_is(search->role, "memory") && is_well_known(search, found)))
        return;

    const char *value = arena_text(arena, found);

    search->count++;
    listing->is_doubtful = search->is_interpreter || (is_bare && !is_config && g_ascii_isdigit(*value));
    if (text_is(type, "url"))
        listing_add_url(listing, value, search->role);
    else if (is_bare || text_is(type, "endpoint"))
        listing_add_host(listing, value, search->role);
    else
        listing_add(listing, type, value, search->role, text_is(type, "wallet"));
}

static void take_config(struct listing *listing, const void *row)
{
    const char *text = json_compact(((const struct config *)row)->values);

    values_find(cursor_of_text(text), VALUES_IN_ASCII, take_value,
                &(struct finding_values){listing, .role = "config"});
}

/* A file's own text has comments, with their authors' links. */
static void take_script(struct listing *listing, const void *row)
{
    const struct script *script = row;

    listing->process = script->process;
    listing->time = script->time;
    if (!script->path)
        values_find(buffer_cursor(&script->bytes), VALUES_IN_ASCII, take_value,
                    &(struct finding_values){listing, .role = "script"});
}

static void take_dump(struct listing *listing, const void *row)
{
    const struct content *dump = row;
    const struct model *model = listing->model;
    const struct evidence *evidence = model->evidence;
    const struct program *program = &dump->process->program;
    const char *dropped = map_get(model->contents.latest, program->file);
    struct finding_values search = {listing,
                                    "memory",
                                    {cursor_first(evidence->entry, LIMIT_CONTENT_BYTES)},
                                    .is_interpreter =
                                        program->command_line || !model_is_own_file(model, program->exe)};
    struct cursor bytes;

    if (map_has(model->contents.made_up, dropped ?: "") || !evidence->fetch(RUN_MEMORY, dump->sha256, &bytes))
        return;

    bool has_file = dropped && evidence->fetch(RUN_DROPPED, dropped, &search.files[1]);

    search.is_interpreter &= !program->memfd && !program->deleted;
    listing->process = dump->process;
    listing->time = dump->time;
    values_find(bytes,
                program->command_line   ? VALUES_IN_UTF16_TOO
                : search.is_interpreter ? VALUES_OUTSIDE_PROSE
                                        : VALUES_IN_ASCII,
                take_value, &search);
    if (has_file)
        evidence->release(search.files[1]);
    evidence->release(bytes);
}

static void take_unrun_urls(struct listing *listing, struct cursor script)
{
    struct static_facts found = {0};

    commands_extract(listing->model->arena, script, &found);
    FOR_EACH (const char, url, found.urls)
        listing_add_url(listing, url, "embedded");
}

static void take_dropped(struct listing *listing, const void *row)
{
    const struct content *file = row;
    const struct model *model = listing->model;
    struct cursor bytes;

    if (!file->simulated && text_fits_any(list_text(file->paths, 0), WINDOWS_SCRIPTS) &&
        !model_ran(model, file->paths) && model->evidence->fetch(RUN_DROPPED, file->sha256, &bytes)) {
        take_unrun_urls(listing, bytes);
        model->evidence->release(bytes);
    }
}

static bool is_unrun_script(const struct model *model)
{
    return model->record.is_for_windows && !cursor_starts_with(model->evidence->entry, "MZ") &&
           (!model->tree.listed || model->windows.obstacles || model->cut_short);
}

void embedded_list(struct listing *listing)
{
    const struct model *model = listing->model;

    listing->is_only_read = true;
    listing_read(listing, "/configs", model->configs, take_config);
    listing_read(listing, "/scripts", model->scripts.listed.rows, take_script);
    listing_read(listing, "/memory", model->contents.memory, take_dump);
    listing->is_doubtful = false;
    listing_read(listing, "/dropped", model->contents.dropped.rows, take_dropped);
    listing->list = "/sample";
    listing->index = -1;
    if (is_unrun_script(model))
        take_unrun_urls(listing, model->evidence->entry);
}
