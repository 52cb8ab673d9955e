#include "detonator/results/rerun.h"

#include <fcntl.h>
#include <string.h>

#include "common/run_folder.h"
#include "common/text.h"
#include "detonator/results/ranking.h"
#include "detonator/run/detonate.h"
#include "detonator/run/folder.h"
#include "images/image.h"

#define SUSPICIOUS 2 /* in ANALYSIS_LABELS */

/* The sample and its input may have been pipes, so they are taken from the first run's folder. */
static bool run_in(struct run_request request, const char *first, const struct progress *progress,
                   struct error *error)
{
    char *path = xasprintf("%s/" RUN_RECORD, first), *sample = xasprintf("%s/" RUN_SAMPLE, first),
         *input = xasprintf("%s/" RUN_INPUT "/stdin", first);
    json_object *record = json_read(AT_FDCWD, path, error);
    char *name = text_unescaped(json_text(json_member(record, "sample"), "name"));

    request.sample = sample;
    request.sample_name = name;
    request.input_name = request.input_name ?: request.input ? basename(request.input) : NULL;
    request.input = request.input ? input : NULL;
    request.lacking = NULL;

    char *folder = record ? detonate(&request, progress, error) : NULL;
    bool ok = folder != NULL;

    json_object_put(record);
    free(folder);
    free(name);
    free(input);
    free(sample);
    free(path);
    return ok;
}

bool rerun_if_lacking(const struct run_request *request, const char *folder, const struct buffer *plan,
                      const struct progress *progress, struct reports *reports, struct error *error)
{
    const struct want want = reports->standing.want;
    struct run_request again = *request;
    struct reports second = {0};
    struct error failure;

    if ((want.platform != PLATFORM_DEVELOPER && want.platform != PLATFORM_FOREIGN) ||
        request->is_image_chosen || strcmp(request->image, IMAGE_DEFAULT) != 0 ||
        (!request->builds_image && !image_check_built(request->home, image_for(want.platform), &failure)))
        return true;

    char *aside = xasprintf("%s/again", folder);
    char *sentence = xasprintf("It first ran in %s, which lacks %.*s, so it was run again in %s.",
                               request->image, (int)sizeof want.what, want.what, image_for(want.platform));
    bool ok = true;

    again.image = image_for(want.platform);
    again.out = aside;
    again.earlier_attempt = sentence;
    progress_say(progress, "running it again in %s", again.image);
    if (!run_in(again, folder, progress, &failure) ||
        !analyse_and_rank(aside, plan, &(struct progress){0}, &second, &failure)) {
        progress_say(progress, "the first run stands, since the second failed: %s", failure.message);
    } else if (reports->standing.label < SUSPICIOUS || second.standing.label >= reports->standing.label) {
        struct reports first = *reports;

        *reports = second;
        second = first;
        ok = run_folder_replace(aside, folder, error);
    }
    ok = ok && remove_tree(aside, error);
    reports_free(&second);
    free(sentence);
    free(aside);
    return ok;
}
