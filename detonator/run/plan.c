#include "detonator/run/plan.h"

#include <fcntl.h>
#include <stdio.h>

#include "common/run_folder.h"
#include "common/text.h"
#include "detonator/intake/launch.h"
#include "detonator/run/url.h"
#include "images/image.h"

static const struct strings no_names;

/* A browser goes by a file's name. */
static void plan_opening(struct examination *examination, enum opener opener, const char *name)
{
    examination->opener = opener;
    examination->traits.platform = PLATFORM_DESKTOP;
    if (opener == OPENER_HTML && !text_fits_any(name, "*.htm *.html *.xhtml"))
        examination->suffix = xstrdup(".html");
    else if (opener == OPENER_SVG && !text_fits(name, "*.svg"))
        examination->suffix = xstrdup(".svg");
}

/* `package` is its kind, or "". */
static bool examine_as(struct plan *plan, const struct submitted_file *file, const char *package,
                       bool has_command, struct examination *examination, struct error *error)
{
    const struct run_request *request = plan->image_cache.request;
    struct candidate given = {.export = request->export,
                              .package = package,
                              .setting = image_cache_setting(&plan->image_cache),
                              .has_command = has_command};

    examination_free(examination);
    *examination = (struct examination){0};
    return examine(&plan->submission, file, given, examination, error) &&
           (!request->dependencies || !text_fits_any(package, "npm wheel sdist gem jar") ||
            supplies_gather(&plan->submission, file, request->dependencies, examination, error));
}

static bool can_open(const struct plan *plan)
{
    return plan->image_cache.request->builds_image || image_cache_has(&plan->image_cache, PLATFORM_DESKTOP);
}

/* With no browser, or in an image that was chosen and has none, a script of ours fetches it. */
static bool take_url(struct plan *plan, struct error *error)
{
    const struct run_request *request = plan->image_cache.request;
    struct buffer script = {0};

    if (!text_fits(request->url, "ftp:*") &&
        (!request->is_image_chosen ? can_open(plan)
                                   : image_runs(&plan->image_cache.by_platform->image, PLATFORM_DESKTOP))) {
        plan->examination.type = xstrdup("URL");
        plan_opening(&plan->examination, OPENER_URL, request->url);
        return true;
    }
    url_make_script(&script, request->url);

    bool ok = submission_make_file(&plan->submission, &plan->submission.sample, URL_SCRIPT,
                                   buffer_text(&script), error) &&
              examine_as(plan, &plan->submission.sample, "", false, &plan->examination, error);

    buffer_free(&script);
    return ok;
}

/* A stand-in says nothing of a link, so it is not worth a guest. */
static const char *why_not_follow(const struct plan *plan, const struct strings *wanted)
{
    const struct run_request *request = plan->image_cache.request;

    if (!wanted->count && (request->net == NET_AIR_GAPPED ||
                           (request->net == NET_SIMULATED && !request->responses &&
                            !request->sent_responses.count && !request->replay) ||
                           !request_interacts(request)))
        return "network";
    return can_open(plan) ? NULL : "image";
}

static bool choose_more(struct plan *plan, const struct strings *wanted, struct error *error)
{
    const char *obstacle = why_not_follow(plan, wanted);

    choice_add_members(&plan->choice, &plan->archive, wanted);
    if (plan->archive.documents.length)
        plan->archive.unfollowed = obstacle;
    plan->archive.lacks_desktop = plan->archive.documents.length && !can_open(plan);
    return obstacle || choice_add_leads(&plan->choice, &plan->archive, &plan->submission, wanted, error);
}

const struct archive_member *plan_member(const struct plan *plan, size_t index)
{
    return plan->choice.numbers[index] ? &plan->archive.members[plan->choice.numbers[index] - 1] : NULL;
}

static bool prepare(struct plan *plan, size_t index, struct error *error)
{
    const struct archive_member *member = plan_member(plan, index);
    struct planned *next = &plan->planned[index];

    next->examination = member ? &next->of_member : &plan->examination;
    if (member && member->opener) {
        next->of_member.type = xstrdup(member->facts.type);
        plan_opening(&next->of_member, member->opener, member->file.name);
    } else if (member && !examine_as(plan, &member->file, member->facts.package,
                                     plan->image_cache.request->command, &next->of_member, error)) {
        return false;
    }
    return (next->prepared_image = image_cache_prepare(&plan->image_cache, next->examination, error));
}

static bool prepare_new(struct plan *plan, struct error *error)
{
    bool ok = true;

    while (ok && plan->planned_count < plan->choice.count)
        ok = prepare(plan, plan->planned_count++, error);
    return ok;
}

static bool take_container(struct plan *plan, struct error *error)
{
    const struct run_request *request = plan->image_cache.request;
    struct archive *archive = &plan->archive;

    archive->opens_packages = request->entries.count;
    if (!archive_unpack(&plan->submission, &request->passwords, archive, error) ||
        !choice_check_wanted(archive, &request->entries, error))
        return false;
    if (*archive->package.kind) {
        plan->choice.count = 1;
        return examine_as(plan, &plan->submission.sample, archive->package.kind, false, &plan->examination,
                          error);
    }
    if (archive->own.opener && !request->entries.count &&
        (archive->own.must_open || image_cache_has(&plan->image_cache, PLATFORM_DESKTOP))) {
        plan_opening(&plan->examination, archive->own.opener, plan->submission.sample.name);
        plan->choice.count = 1;
    }
    if (!choose_more(plan, &request->entries, error))
        return false;
    if (!plan->choice.count) {
        plan->is_only_read = archive->documents.length > 0;
        plan->examination.obstacle =
            xstrdup(archive->unopened ? archive->unopened : "it holds no program or script");
        plan->choice.count = 1;
    }
    return true;
}

/* A command is for the whole file, unless --entry names a member. */
static bool take_file(struct plan *plan, struct error *error)
{
    const struct run_request *request = plan->image_cache.request;
    const struct submitted_file *sample = &plan->submission.sample;
    struct package_facts *package = &plan->archive.package;
    bool has_command = request->command && !request->entries.count;

    return (!has_command || supplies_identify(&plan->submission, sample, package, error)) &&
           examine_as(plan, sample, package->kind, has_command, &plan->examination, error);
}

bool plan_make(struct plan *plan, struct error *error)
{
    const struct run_request *request = plan->image_cache.request;
    bool ok = (!request->url || !request->command ||
               error_refuse(error, "--command is for files and folders, and not for a URL")) &&
              image_cache_open(&plan->image_cache, error) &&
              (request->url ? take_url(plan, error) : take_file(plan, error)) &&
              (plan->examination.traits.is_container || !request->entries.count ||
               error_refuse(error, "--entry is for archives, and %s is none", plan->submission.sample.name));

    plan->choice.count = !plan->examination.traits.is_container;
    return ok && (plan->choice.count || take_container(plan, error)) && prepare_new(plan, error);
}

bool plan_extend(struct plan *plan, size_t index, int folder, struct cursor obtained, struct error *error)
{
    bool ok = true, has_any = obtained.left;

    for (struct obtained file; ok && cursor_copy(&obtained, &file, sizeof file);) {
        char *path = xasprintf(RUN_DROPPED "/%s", file.sha256);
        int fd = openat(folder, path, O_RDONLY | O_CLOEXEC);

        ok = (fd >= 0 || error_system(error, "cannot read %s", path)) &&
             archive_add_obtained(&plan->submission, &plan->image_cache.request->passwords, &plan->archive,
                                  plan->choice.numbers[index], &file, fd, error);
        close_fd(&fd);
        free(path);
    }
    return ok && (!has_any || (choose_more(plan, &no_names, error) && prepare_new(plan, error)));
}

const struct archive_member *plan_finish(struct plan *plan)
{
    const struct submitted_file *sample = &plan->submission.sample;
    struct unpacker_member facts = {.promise = PROMISE_PROGRAM, .how = "itself"};

    if (plan->choice.numbers[0] || plan->choice.count < 2)
        return NULL;
    snprintf(facts.type, sizeof facts.type, "%s", plan->examination.type);

    struct archive_member *member = archive_add(&plan->archive, sample->name, facts);

    member->file.content = sample->content;
    member->file.sha256 = sample->sha256;
    member->is_chosen = true;
    return member;
}

void plan_free(struct plan *plan)
{
    image_cache_close(&plan->image_cache);
    for (size_t i = 0; i < plan->planned_count; i++)
        examination_free(&plan->planned[i].of_member);
    archive_forget(&plan->archive);
    examination_free(&plan->examination);
    submission_free(&plan->submission);
}
