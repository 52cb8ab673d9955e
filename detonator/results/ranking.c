#include "detonator/results/ranking.h"

#include <dirent.h>
#include <string.h>
#include <unistd.h>

#include "common/memory.h"
#include "common/run_folder.h"
#include "detonator/run/folder.h"

struct ranking {
    const char *path;
    const struct buffer *plan;
    struct buffer
        siblings; /* an open JSON object of findings, by the folder of a member that is not the worst */
    struct standing own, worst;
    struct want want; /* of any member */
};

static char *folder_of(const char *path, uint32_t member)
{
    return xasprintf("%s%s" RUN_MEMBERS "/%u", path, *path ? "/" : "", member);
}

static bool is_worse(const struct standing *one, const struct standing *other)
{
    if (one->label != other->label)
        return one->label > other->label;
    return one->score != other->score ? one->score > other->score : one->activity > other->activity;
}

static bool weigh(struct ranking *ranking, const char *path, struct standing *standing, struct error *error)
{
    struct reports reports = {0};
    bool ok = analyse(path, ranking->plan, "", &(struct progress){0}, &reports, error);
    char *folder = folder_of("", reports.standing.member);

    *standing = reports.standing;
    ranking->want = ranking->want.platform ? ranking->want : standing->want;
    buffer_printf(&ranking->siblings, "%s\"%s\":%s", ranking->siblings.length > 1 ? "," : "", folder,
                  buffer_text(&reports.findings));
    free(folder);
    reports_free(&reports);
    return ok;
}

/* A member's number is taken from its folder's name, so that what is moved is what was weighed. */
static bool weigh_members(struct ranking *ranking, struct dirent **names, int count, struct error *error)
{
    bool ok = weigh(ranking, ranking->path, &ranking->own, error);

    ranking->worst = ranking->own;
    for (int i = 0; ok && i < count; i++) {
        uint32_t number = (uint32_t)strtoul(names[i]->d_name, NULL, 10);
        char *path = folder_of(ranking->path, number);
        struct standing standing;

        ok = weigh(ranking, path, &standing, error);
        standing.member = number;
        if (is_worse(&standing, &ranking->worst))
            ranking->worst = standing;
        free(path);
    }
    return ok;
}

static bool promote_worst(const struct ranking *ranking, struct error *error)
{
    char *demoted = folder_of(ranking->path, ranking->own.member),
         *worst = folder_of(ranking->path, ranking->worst.member);
    bool ok =
        ranking->worst.member == ranking->own.member ||
        (run_folder_move(ranking->path, demoted, error) && run_folder_move(worst, ranking->path, error));

    rmdir(worst);
    free(worst);
    free(demoted);
    return ok;
}

static int is_number(const struct dirent *entry)
{
    return entry->d_name[strspn(entry->d_name, "0123456789")] == '\0';
}

bool analyse_and_rank(const char *path, const struct buffer *plan, const struct progress *progress,
                      struct reports *reports, struct error *error)
{
    struct ranking ranking = {.path = path, .plan = plan};
    char *members = xasprintf("%s/" RUN_MEMBERS, path);
    struct dirent **names = NULL;
    int count = scandir(members, &names, is_number, versionsort);

    buffer_add_text(&ranking.siblings, "{");

    bool ok = count <= 0 || (weigh_members(&ranking, names, count, error) && promote_worst(&ranking, error));

    buffer_add_text(&ranking.siblings, "}");
    ok = ok && analyse(path, plan, buffer_text(&ranking.siblings), progress, reports, error);
    if (ranking.want.platform)
        reports->standing.want = ranking.want;
    while (count > 0)
        free(names[--count]);
    free(names);
    free(members);
    buffer_free(&ranking.siblings);
    return ok;
}
