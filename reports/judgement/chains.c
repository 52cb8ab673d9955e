/*
 * Finds dual-use acts that belong together. Being in one script does not link two acts: they must be about
 * one program that the sample planted or hid, as acts on its file or acts of its processes.
 */
#include <string.h>

#include "common/limits.h"
#include "common/run_folder.h"
#include "reports/judgement/inside.h"

#define MOST_SUSPECTS 200
#define SERVICE_CAUSES "cron at systemd boot login udev service task"

enum role {
    CONCEALMENT,
    OBSCURITY, /* a lesser concealment, which honest programs have too */
    DELIVERY,
    PERSISTENCE,
    CONTROL,
    THEFT,
    SABOTAGE,
    COVER_UP,
    ROLES
};

/* A finding has the first role that its first tactic or first technique fits. */
static const struct {
    enum role role;
    enum level least;
    const char *name, *patterns;
} roles[] = {
    {COVER_UP, LEVEL_MEDIUM, "cover-up", "T1685.006 T1685.005 T1070.003 T1690"},
    {OBSCURITY, LEVEL_MEDIUM, "concealment", "T1497* T1622"},
    {CONCEALMENT, LEVEL_MEDIUM, "concealment", "stealth"},
    {OBSCURITY, LEVEL_LOW, "concealment", "T1564* T1036* T1070.004 T1070.010"},
    {DELIVERY, LEVEL_MEDIUM, "delivery", "T1105"},
    {PERSISTENCE, LEVEL_LOW, "persistence", "persistence"},
    {CONTROL, LEVEL_MEDIUM, "control", "command-and-control"},
    {THEFT, LEVEL_MEDIUM, "theft", "credential-access exfiltration collection"},
    {SABOTAGE, LEVEL_MEDIUM, "sabotage", "defense-impairment impact lateral-movement"},
};

#define HAS(role) (1U << (role))
#define DOWNLOADED HAS(ROLES) /* whatever its address */
#define ATTACKS (HAS(CONTROL) | HAS(THEFT) | HAS(SABOTAGE))

/* A chain needs all of some roles, and one of some others. */
static const struct {
    const char *name, *title;
    unsigned all, any;
} kinds[] = {
    {"hidden_implant", "Hides a program, makes it start again, and has it call home, steal or sabotage",
     HAS(OBSCURITY) | HAS(PERSISTENCE), ATTACKS},
    {"hidden_persistence", "Hides a program, and makes it start again", HAS(CONCEALMENT), HAS(PERSISTENCE)},
    {"hidden_attack", "Hides a program that calls home, steals or sabotages", HAS(CONCEALMENT), ATTACKS},
    {"hidden_download", "Downloads a program, hides it and runs it", HAS(CONCEALMENT),
     DOWNLOADED | HAS(DELIVERY)},
    {"staged_payload", "Runs a program from a bare address, and keeps it, hides it or has it attack",
     HAS(DELIVERY), HAS(OBSCURITY) | HAS(PERSISTENCE) | ATTACKS},
    {"lasting_thief", "Makes a program start again that steals or sabotages, and calls home",
     HAS(PERSISTENCE) | HAS(CONTROL), HAS(THEFT) | HAS(SABOTAGE)},
    {"covered_tracks", "Plants a program that lasts or attacks, and erases the records of that",
     HAS(COVER_UP), HAS(PERSISTENCE) | HAS(DELIVERY) | ATTACKS},
};

/* A program's file under all its names; or, with no path, the code that one process decoded and ran. */
struct suspect {
    GPtrArray *paths;
    const struct process *decoder;
    int64_t since;
    bool is_sample, is_downloaded;
    bool has_run, was_started_by_service;
};

struct link {
    const struct finding *finding;
    const char *ref;
    size_t row; /* of `roles` */
};

static GPtrArray *list_links(struct model *model)
{
    GPtrArray *links = NULL;

    for (size_t i = 0; i < list_count(model->signatures); i++) {
        const struct finding *finding = list_at(model->signatures, i);
        size_t row = 0;

        while (row < COUNT_OF(roles) &&
               (finding_points(finding) < level_score(roles[row].least) ||
                (!text_fits_any(list_text(finding->attack, 0), roles[row].patterns) &&
                 !text_fits_any(list_text(finding->tactics, 0), roles[row].patterns))))
            row++;
        if (row < COUNT_OF(roles) && finding->weight >= FULL_WEIGHT)
            list_add(model->arena, &links,
                     NEW(model->arena, struct link, finding, arena_printf(model->arena, "/signatures/%zu", i),
                         row));
    }
    return links;
}

static bool is_below(const struct process *process, const struct suspect *suspect)
{
    while (process->id && process != suspect->decoder && !list_has(suspect->paths, process->program.file))
        process = process->parent;
    return process->id;
}

static bool names(struct cursor text, const char *path)
{
    for (const uint8_t *found;
         *path && text.left && (found = memmem(text.data, text.left, path, strlen(path)));) {
        text = cursor_from(text, (size_t)(found - text.data) + strlen(path));
        if (!text.left || !g_ascii_isalnum(*text.data))
            return true;
    }
    return false;
}

/* A table of jobs or a unit names the program, whichever rule saw it change. A home may be spelt ~ or $HOME.
 */
static bool is_about(struct model *model, const struct deed *deed, const struct suspect *suspect,
                     bool by_content)
{
    const char *sha256 = by_content ? map_get(model->contents.latest, deed->path) : NULL;
    struct cursor content = {0};
    bool is_named = list_has(suspect->paths, deed->path),
         is_kept = sha256 && model->evidence->fetch(RUN_DROPPED, sha256, &content);

    FOR_EACH (const char, path, suspect->paths) {
        const char *hidden = text_fits_any(path, "/root/.* /home/*/.*") ? strstr(path, "/.") : path;

        is_named = is_named || names(cursor_of_text(deed->text), hidden) ||
                   (path_is_windows(path) && strcasestr(deed->text, path)) ||
                   names(cursor_first(content, LIMIT_DIFF_BYTES), hidden);
    }
    if (is_kept)
        model->evidence->release(content);
    return is_named;
}

/* The sample does everything, so only what is done to its own file hides it or makes it last. */
static bool belongs(struct model *model, enum role role, const struct deed *deed,
                    const struct suspect *suspect)
{
    if (suspect->decoder)
        return is_below(deed->process, suspect) && (role == CONCEALMENT || deed->time >= suspect->since);
    switch (role) {
    case PERSISTENCE:
        return suspect->was_started_by_service || is_about(model, deed, suspect, true);
    case COVER_UP:
        return !suspect->is_sample && deed->time >= suspect->since;
    case CONCEALMENT:
    case DELIVERY:
        return is_about(model, deed, suspect, false) &&
               (!suspect->is_sample || list_has(suspect->paths, deed->path));
    case OBSCURITY:
        return is_about(model, deed, suspect, false) ||
               (!suspect->is_sample && is_below(deed->process, suspect));
    default:
        return is_below(deed->process, suspect);
    }
}

static void judge(struct model *model, const GPtrArray *links, const struct suspect *suspect)
{
    struct chain chain = {.subject = suspect->decoder
                                         ? suspect->decoder->program.file
                                         : list_text(suspect->paths, list_count(suspect->paths) - 1)};
    unsigned found = suspect->is_downloaded && suspect->has_run ? DOWNLOADED : 0;

    FOR_EACH (const struct link, link, links) {
        enum role role = roles[link->row].role;
        bool is_linked = false;

        FOR_EACH (const struct deed, deed, link->finding->deeds)
            is_linked = is_linked || belongs(model, role, deed, suspect);
        if (!is_linked)
            continue;
        found |= HAS(role) | (role == CONCEALMENT ? HAS(OBSCURITY) : 0);
        list_include(model->arena, &chain.roles, roles[link->row].name, SIZE_MAX);
        list_add(model->arena, &chain.findings, link->ref);
    }
    for (size_t i = 0; i < COUNT_OF(kinds) && !chain.name; i++) {
        if ((found & kinds[i].all) == kinds[i].all && found & kinds[i].any) {
            chain.name = kinds[i].name;
            chain.title = kinds[i].title;
        }
    }
    FOR_EACH (const struct chain, other, model->verdict.chains)
        chain.name = list_equals(other->findings, chain.findings) ? NULL : chain.name;
    if (chain.name && list_count(model->verdict.chains) < LIMIT_REPORT_EVIDENCE)
        list_add(model->arena, &model->verdict.chains, arena_copy(model->arena, &chain, sizeof chain));
}

static void judge_file(struct model *model, const GPtrArray *links, struct suspect suspect)
{
    FOR_EACH (const struct process, process, model->tree.listed) {
        if (!list_has(suspect.paths, process->program.file))
            continue;
        suspect.has_run = true;
        for (const struct process *above = process; above->id && !suspect.is_sample; above = above->parent)
            suspect.was_started_by_service |= text_fits_any(above->cause, SERVICE_CAUSES);
    }
    judge(model, links, &suspect);
}

/* Programs that ran come first, so that a flood of others cannot push them out. */
static GPtrArray *list_programs(struct model *model)
{
    GPtrArray *programs = NULL;

    for (int ran = 1; ran >= 0; ran--)
        FOR_EACH (const struct content, file, model->contents.dropped.rows)
            if (file->paths && model_ran(model, file->paths) == ran && list_count(programs) < MOST_SUSPECTS &&
                !text_is(file->sha256, model->record.entry.sha256) &&
                (ran || text_fits_any(file->type, "*script* ELF* PE32*")))
                list_add(model->arena, &programs, file);
    return programs;
}

void chains_find(struct model *model)
{
    const GPtrArray *links = list_links(model);
    const struct content *copies = map_get(model->contents.dropped.by_key, model->record.entry.sha256);
    struct suspect sample = {.is_sample = true};

    if (!links)
        return;
    list_add(model->arena, &sample.paths, model_first_process(model)->program.file);
    FOR_EACH (const char, path, copies ? copies->paths : NULL)
        list_add(model->arena, &sample.paths, path);
    judge_file(model, links, sample);
    FOR_EACH (const struct content, file, list_programs(model))
        judge_file(
            model, links,
            (struct suspect){file->paths, .since = file->time, .is_downloaded = content_download(file)});
    FOR_EACH (const struct script, script, model->scripts.listed.rows)
        if (script->encoding)
            judge(model, links, &(struct suspect){.decoder = script->process, .since = script->time});
}
