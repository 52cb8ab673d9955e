#include "detonator/run/job.h"

#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#include "common/clock.h"
#include "common/text.h"
#include "common/windows.h"
#include "common/windows_text.h"
#include "detonator/intake/launch.h"
#include "detonator/run/driver.h"
#include "detonator/run/profile.h"
#include "introspection/frames.h"

static void add_text(struct buffer *frames, enum wire_type type, const char *text)
{
    frame_add(frames, type, text, strlen(text), NULL, 0);
}

/* The rest of the cap is for the kernel, the services, and pages that were touched and are free again. */
static uint32_t share_of_job(size_t cap)
{
    return (uint32_t)(cap / MIB / 4 * 3);
}

struct wire_sync job_plan_own(json_object *image)
{
    return (struct wire_sync){.date = clock_read(CLOCK_REALTIME),
                              .guest_time = LIMIT_RUN_SECONDS * SECOND,
                              .memory_mib = share_of_job(profile_cap(NULL, image))};
}

/* Wine and the desktop are started for the snapshot, and would not come back. There a reboot is imitated. */
struct wire_sync job_plan(const struct run_request *request, json_object *image, int64_t date)
{
    json_object *runs = json_member(image, "runs");
    bool may_reboot = !json_has_text(runs, platform_name(PLATFORM_WINDOWS)) &&
                      !json_has_text(runs, platform_name(PLATFORM_DESKTOP));
    unsigned reboot = may_reboot ? WIRE_TRIGGER_REBOOT : WIRE_TRIGGER_BOOT | WIRE_TRIGGER_LOGIN;

    return (struct wire_sync){.date = date,
                              .guest_time = request->guest_time,
                              .longest_guest_time =
                                  request->awaits_persistence ? LIMIT_PERSISTENCE_SECONDS * SECOND : 0,
                              .record = true,
                              .real_time = request->real_time,
                              .triggers = (request->trigger_boot ? WIRE_TRIGGER_BOOT : 0) |
                                          (request->trigger_login ? WIRE_TRIGGER_LOGIN : 0) |
                                          (request->trigger_reboot ? reboot : 0),
                              .interacts = request_interacts(request),
                              .lab = net_mode_is_lab(request->net),
                              .live = request->is_live,
                              .pauses = request->pauses,
                              .may_reboot = may_reboot,
                              .memory_mib = share_of_job(profile_cap(request, image))};
}

void job_add_plan(struct buffer *frames, enum wire_type type, struct wire_sync plan)
{
    if (getrandom(plan.seed, sizeof plan.seed, 0) != sizeof plan.seed)
        abort();
    frame_add(frames, type, &plan, sizeof plan, NULL, 0);
}

static void add_file(struct delivery *delivery, struct wire_file file, const char *path,
                     struct extent content)
{
    frame_add(&delivery->frames, WIRE_FILE, &file, sizeof file, path, strlen(path));
    delivery_add_content(delivery, content);
}

/* Programs read the first. The second keeps it there if the sample runs update-ca-certificates. */
void job_add_authority(struct buffer *frames, const struct buffer *certificate)
{
    static const char *const paths[] = {"/etc/ssl/certs/ca-certificates.crt",
                                        "/usr/local/share/ca-certificates/corporate-root.crt"};

    for (size_t i = 0; certificate->length && i < COUNT_OF(paths); i++) {
        frame_add(frames, WIRE_FILE, &(struct wire_file){0644, USE_SYSTEM}, sizeof(struct wire_file),
                  paths[i], strlen(paths[i]));
        frame_add(frames, WIRE_DATA, certificate->data, certificate->length, NULL, 0);
    }
}

static bool is_set_later(const struct strings *variables, size_t index)
{
    size_t length = strcspn(variables->items[index], "=") + 1;

    for (size_t i = index + 1; i < variables->count; i++)
        if (strncmp(variables->items[i], variables->items[index], length) == 0)
            return true;
    return false;
}

static void add_images_variables(struct strings *variables, json_object *image)
{
    FOR_EACH_ROW (row, json_member(image, "env")) {
        char *variable = text_unescaped(json_as_text(row));

        strings_add(variables, "%.*s", (int)LIMIT_ARGUMENT_BYTES, variable);
        free(variable);
    }
}

void job_list_variables(struct strings *wanted, json_object *image, const char *user, const char *folder,
                        const struct strings *chosen)
{
    bool root = strcmp(user, "root") == 0;
    const char *home = json_text(json_member(image, "users"), user), *shell = json_text(image, "shell");
    struct strings variables = {0};

    strings_add(&variables, "SHELL=%s", *shell ? shell : LAUNCH_SHELL);
    strings_add(&variables, "PWD=%s", folder);
    strings_add(&variables, "LOGNAME=%s", user);
    strings_add(&variables, "HOME=%.*s", LIMIT_PATH_BYTES, *home ? home : "/");
    strings_add(&variables, "LANG=C.UTF-8");
    strings_add(&variables, "USER=%s", user);
    strings_add(&variables, "PATH=%s",
                root ? "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
                     : "/usr/local/bin:/usr/bin:/bin");
    add_images_variables(&variables, image);
    for (size_t i = 0; i < chosen->count; i++)
        strings_add(&variables, "%s", chosen->items[i]);
    for (size_t i = 0; i < variables.count; i++)
        if (!is_set_later(&variables, i))
            strings_add(wanted, "%s", variables.items[i]);
    strings_free(&variables);
}

static void add_start(struct buffer *frames, json_object *image, const char *user, const char *folder,
                      const struct strings *chosen)
{
    struct strings variables = {0};

    job_list_variables(&variables, image, user, folder, chosen);
    for (size_t i = 0; i < variables.count; i++)
        add_text(frames, WIRE_VARIABLE, variables.items[i]);
    add_text(frames, WIRE_START, user);
    strings_free(&variables);
}

static void add_words(struct buffer *frames, const struct strings *words)
{
    for (size_t i = 0; i < words->count; i++)
        add_text(frames, WIRE_ARGUMENT, words->items[i]);
}

/* Returns where a file goes in the guest, as a new string. */
static char *place(const struct examination *examination, const char *name, bool is_program)
{
    bool for_windows = examination->command;
    const char *folder = for_windows ? WINDOWS_JOB_FOLDER : WIRE_JOB_FOLDER;
    char *path =
        xasprintf("%s/%s%s", folder, name, is_program && examination->suffix ? examination->suffix : "");

    /* Linux's loader splits a list of libraries at spaces and colons, and expands what follows a dollar. */
    const char *odd = for_windows ? "<>:\"\\|?*%\t\r\n" LAUNCH_PATH_MARK
                      : is_program && examination->traits.needs_plain_name ? " :$"
                                                                           : "";

    for (char *found; (found = strpbrk(path, odd));)
        *found = '_';
    return path;
}

static void add_companion(struct delivery *delivery, const struct execution *execution, const char *name,
                          struct extent content)
{
    char *path = place(execution->examination, name, false);

    add_file(delivery, (struct wire_file){0755, USE_COMPANION}, path, content);
    free(path);
}

/* A device's program may come with the C library of its firmware, which its loader expects in /lib. */
static void add_library(struct delivery *delivery, const struct execution *execution,
                        const struct submitted_file *file)
{
    char *path = xasprintf("/lib/%s", file->name);

    if (execution->examination->traits.platform == PLATFORM_FOREIGN &&
        text_fits_any(file->name, "ld*.so* lib*.so*"))
        add_file(delivery, (struct wire_file){0755, USE_COMPANION}, path, file->content);
    free(path);
}

/* A member has the rest of its own container around it. `name` is the program's. */
static void add_companions(struct delivery *delivery, const struct execution *execution, const char *name)
{
    const struct submission *submission = execution->submission;

    for (size_t i = 0; i < submission->companion_count; i++) {
        char *beside =
            xasprintf("%.*s%s", (int)(basename(name) - name), name, submission->companions[i].name);

        add_companion(delivery, execution, beside, submission->companions[i].content);
        add_library(delivery, execution, &submission->companions[i]);
        free(beside);
    }
    for (size_t i = 0; execution->member && i < execution->archive->count; i++) {
        const struct archive_member *other = &execution->archive->members[i];

        if (other != execution->member && other->opener != OPENER_URL &&
            other->facts.container == execution->member->facts.container)
            add_companion(delivery, execution, other->file.name, other->file.content);
    }
}

/* They come last, so that no file is written through one. */
static void add_links(struct buffer *frames, const struct execution *execution)
{
    for (size_t i = 0; execution->member && i < execution->archive->link_count; i++) {
        const struct archive_link *link = &execution->archive->links[i];
        char *path = place(execution->examination, link->path, false);

        if (link->container == execution->member->facts.container) {
            struct buffer texts = {0};

            buffer_add(&texts, path, strlen(path) + 1);
            buffer_add_text(&texts, link->target);
            frame_add(frames, WIRE_FILE, &(struct wire_file){0, USE_LINK}, sizeof(struct wire_file),
                      texts.data, texts.length);
            buffer_free(&texts);
        }
        free(path);
    }
}

/* An image with no bash gives a script to the shell that it has. */
static void add_linux_command(struct buffer *frames, const struct execution *execution, const char *path)
{
    const struct examination *examination = execution->examination;
    const char *shell =
        *json_text(execution->image, "shell") ? json_text(execution->image, "shell") : LAUNCH_SHELL;

    if (execution->request->command && !examination->traits.has_driver)
        FOR_EACH_WORD (word, shell, "-c", execution->request->command, shell)
            add_text(frames, WIRE_ARGUMENT, word);
    else if (examination->before.count == 1 && strcmp(examination->before.items[0], LAUNCH_SHELL) == 0)
        add_text(frames, WIRE_ARGUMENT, shell);
    else
        add_words(frames, &examination->before);
    add_text(frames, WIRE_ARGUMENT, path);
    add_words(frames, &examination->after);
    add_words(frames, &execution->request->arguments);
}

static void add_windows_command(struct buffer *frames, const struct execution *execution, const char *path)
{
    const struct strings *arguments = &execution->request->arguments;
    char *windows_path = windows_path_of(path);
    struct buffer variable = {0};

    buffer_add_text(&variable, WINDOWS_COMMAND "=");
    for (const char *letter = execution->examination->command; *letter && variable.length < WIRE_MAX_PAYLOAD;
         letter++)
        *letter == *LAUNCH_PATH_MARK ? buffer_add_text(&variable, windows_path)
                                     : buffer_add(&variable, letter, 1);
    if (execution->request->command)
        buffer_printf(&variable, " %s", execution->request->command);
    for (size_t i = 0; i < arguments->count; i++) {
        buffer_add_text(&variable, " ");
        windows_quote(&variable, arguments->items[i]);
    }
    add_text(frames, WIRE_ARGUMENT, WINDOWS_LOADER);
    add_text(frames, WIRE_ARGUMENT, WINDOWS_LAUNCHER);
    frame_add(frames, WIRE_VARIABLE, variable.data,
              text_prefix_length(buffer_text(&variable), LIMIT_ARGUMENT_BYTES), NULL, 0);
    buffer_free(&variable);
    free(windows_path);
}

static void add_opening(struct buffer *frames, const struct execution *execution, const char *target)
{
    add_text(frames, WIRE_ARGUMENT, execution->examination->opener == OPENER_OFFICE ? "office" : "browser");
    add_text(frames, WIRE_ARGUMENT, target);
    add_text(frames, WIRE_ARGUMENT, request_interacts(execution->request) ? "interact" : "look");
    add_text(frames, WIRE_OPEN, "user");
}

/* The snapshot's variables are bait, and the analyst's come after them. */
static void add_program(struct delivery *delivery, const struct execution *execution, json_object *snapshot,
                        const char *user, char *path)
{
    struct strings variables = {0};
    struct profile profile = profile_read(json_member(snapshot, "machine"));

    if (*profile.inside.locale)
        strings_add(&variables, "LANG=%s", profile.inside.locale);
    FOR_EACH_ROW (row, json_member(snapshot, "variables"))
        strings_add(&variables, "%s", json_as_text(row));
    for (size_t i = 0; i < execution->request->variables.count; i++)
        strings_add(&variables, "%s", execution->request->variables.items[i]);
    if (execution->examination->traits.has_driver)
        driver_deliver(delivery, execution, &variables);
    (execution->examination->command ? add_windows_command : add_linux_command)(&delivery->frames, execution,
                                                                                path);
    *strrchr(path, '/') = '\0';
    add_start(&delivery->frames, execution->image, user, path, &variables);
    strings_free(&variables);
}

void job_add_execution(struct delivery *delivery, const struct execution *execution, json_object *snapshot)
{
    struct buffer *frames = &delivery->frames;
    const struct run_request *request = execution->request;
    const struct examination *examination = execution->examination;
    const struct submitted_file *file =
        execution->member ? &execution->member->file : &execution->submission->sample;
    const char *user = examination->command             ? WINDOWS_USER
                       : examination->traits.needs_root ? "root"
                                                        : request->user;

    if (examination->opener == OPENER_URL) {
        add_opening(frames, execution, file->name);
        return;
    }

    char *path = place(examination, file->name, true);

    add_file(delivery, (struct wire_file){0755, USE_PROGRAM}, path,
             examination->runnable.length ? examination->runnable : file->content);
    add_companions(delivery, execution, file->name);
    add_links(frames, execution);
    if (request->url && !execution->member && net_mode_is_lab(request->net))
        add_text(frames, WIRE_VARIABLE, "RUN_DOWNLOAD=1");
    if (request->input)
        add_file(delivery, (struct wire_file){0644, USE_INPUT}, "", execution->submission->input.content);
    if (examination->opener)
        add_opening(frames, execution, path);
    else
        add_program(delivery, execution, snapshot, user, path);
    free(path);
}

void job_add_script(struct buffer *frames, json_object *image, const char *script)
{
    char *command = xasprintf("exec 2>/dev/console\n%s", script);

    add_text(frames, WIRE_ARGUMENT, "/bin/sh");
    add_text(frames, WIRE_ARGUMENT, "-c");
    add_text(frames, WIRE_ARGUMENT, command);
    add_start(frames, image, "root", "/", &(struct strings){0});
    free(command);
}
