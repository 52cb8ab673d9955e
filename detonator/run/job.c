#include "detonator/run/job.h"

#include <string.h>
#include <sys/random.h>

#include "common/clock.h"
#include "introspection/frames.h"

static void add_text(struct buffer *frames, enum wire_type type, const char *text)
{
    frame_add(frames, type, text, strlen(text), NULL, 0);
}

void job_add_sync(struct buffer *frames, int64_t date, const struct run_request *request)
{
    struct wire_sync sync = {.date = date, .guest_time = LIMIT_RUN_SECONDS * SECOND};

    if (request)
        sync = (struct wire_sync){.date = date,
                                  .guest_time = request->guest_time,
                                  .longest_guest_time =
                                      request->awaits_persistence ? LIMIT_PERSISTENCE_SECONDS * SECOND : 0,
                                  .record = true,
                                  .real_time = request->real_time,
                                  .triggers = (request->trigger_boot ? WIRE_TRIGGER_BOOT : 0) |
                                              (request->trigger_login ? WIRE_TRIGGER_LOGIN : 0),
                                  .lab = net_mode_is_lab(request->net)};
    if (getrandom(sync.seed, sizeof sync.seed, 0) != sizeof sync.seed)
        abort();
    frame_add(frames, WIRE_SYNC, &sync, sizeof sync, NULL, 0);
}

static void add_path(struct buffer *frames, struct wire_file file, const char *path,
                     const struct buffer *content)
{
    frame_add(frames, WIRE_FILE, &file, sizeof file, path, strlen(path));
    for (size_t done = 0; done < content->length; done += WIRE_MAX_PAYLOAD) {
        size_t left = content->length - done;

        frame_add(frames, WIRE_DATA, content->data + done, left < WIRE_MAX_PAYLOAD ? left : WIRE_MAX_PAYLOAD,
                  NULL, 0);
    }
}

static void add_file(struct buffer *frames, struct wire_file file, const char *name,
                     const struct buffer *content)
{
    char *path = xasprintf(WIRE_JOB_FOLDER "/%s", name);

    add_path(frames, file, path, content);
    free(path);
}

/* Programs read the first. The second keeps it there if the sample runs update-ca-certificates. */
void job_add_authority(struct buffer *frames, const struct buffer *certificate)
{
    static const char *const paths[] = {"/etc/ssl/certs/ca-certificates.crt",
                                        "/usr/local/share/ca-certificates/corporate-root.crt"};

    for (size_t i = 0; certificate->length && i < COUNT_OF(paths); i++)
        add_path(frames, (struct wire_file){0644, USE_SYSTEM}, paths[i], certificate);
}

static bool is_set_later(const struct strings *variables, size_t index)
{
    size_t length = strcspn(variables->items[index], "=") + 1;

    for (size_t i = index + 1; i < variables->count; i++)
        if (strncmp(variables->items[i], variables->items[index], length) == 0)
            return true;
    return false;
}

/* The environment is a login's, and then the caller's. */
static void add_start(struct buffer *frames, const char *user, const struct strings *chosen)
{
    bool root = strcmp(user, "root") == 0;
    struct strings variables = {0};

    strings_add(&variables, "SHELL=/bin/bash");
    strings_add(&variables, "PWD=" WIRE_JOB_FOLDER);
    strings_add(&variables, "LOGNAME=%s", user);
    strings_add(&variables, "HOME=%s/%s", root ? "" : "/home", user);
    strings_add(&variables, "LANG=C.UTF-8");
    strings_add(&variables, "USER=%s", user);
    strings_add(&variables, "PATH=%s",
                root ? "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
                     : "/usr/local/bin:/usr/bin:/bin");
    for (size_t i = 0; i < chosen->count; i++)
        strings_add(&variables, "%s", chosen->items[i]);
    for (size_t i = 0; i < variables.count; i++)
        if (!is_set_later(&variables, i))
            add_text(frames, WIRE_VARIABLE, variables.items[i]);
    add_text(frames, WIRE_START, user);
    strings_free(&variables);
}

static void add_words(struct buffer *frames, const struct strings *words)
{
    for (size_t i = 0; i < words->count; i++)
        add_text(frames, WIRE_ARGUMENT, words->items[i]);
}

/* A member has the rest of its own container around it. `name` is where the program is. */
static void add_companions(struct buffer *frames, const struct trial *trial, const char *name)
{
    const struct wire_file companion = {0755, USE_COMPANION};
    const struct submission *submission = trial->submission;

    for (size_t i = 0; i < submission->companion_count; i++) {
        char *beside =
            xasprintf("%.*s%s", (int)(basename(name) - name), name, submission->companions[i].name);

        add_file(frames, companion, beside, &submission->companions[i].content);
        free(beside);
    }
    for (size_t i = 0; trial->member && i < trial->archive->count; i++) {
        const struct archive_member *other = &trial->archive->members[i];

        if (other != trial->member && other->facts.container == trial->member->facts.container)
            add_file(frames, companion, other->file.name, &other->file.content);
    }
}

void job_add_trial(struct buffer *frames, const struct trial *trial)
{
    const struct run_request *request = trial->request;
    const struct examination *examination = trial->examination;
    const struct submitted_file *file = trial->member ? &trial->member->file : &trial->submission->sample;
    char *path = xasprintf(WIRE_JOB_FOLDER "/%s", file->name);
    const char *name = path + strlen(WIRE_JOB_FOLDER "/");

    /* The loader splits a list of libraries at spaces and colons, and expands what follows a dollar. */
    for (char *odd; examination->traits.needs_plain_name && (odd = strpbrk(path, " :$"));)
        *odd = '_';
    add_file(frames, (struct wire_file){0755, USE_PROGRAM}, name,
             examination->runnable.length ? &examination->runnable : &file->content);
    add_companions(frames, trial, name);
    if (request->input)
        add_file(frames, (struct wire_file){0644, USE_INPUT}, "", &trial->submission->input.content);
    add_words(frames, &examination->before);
    add_text(frames, WIRE_ARGUMENT, path);
    add_words(frames, &examination->after);
    add_words(frames, &request->arguments);
    add_start(frames, examination->traits.needs_root ? "root" : request->user, &request->variables);
    free(path);
}

void job_add_script(struct buffer *frames, const char *script)
{
    char *command = xasprintf("exec 2>/dev/console\n%s", script);

    add_text(frames, WIRE_ARGUMENT, "/bin/sh");
    add_text(frames, WIRE_ARGUMENT, "-c");
    add_text(frames, WIRE_ARGUMENT, command);
    add_start(frames, "root", &(struct strings){0});
    free(command);
}
