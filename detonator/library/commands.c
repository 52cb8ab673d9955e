/* Each function is a command line. */
#include <stdio.h>
#include <stdlib.h>

#include "detonator/library/detonator.h"

#define WORDS(...) ((const char *[]){__VA_ARGS__, NULL})
#define LISTS 4

struct line {
    const char *const *lists[LISTS]; /* any may be NULL */
    const void *input;
    size_t input_length;
};

static struct detonator_result *call(const struct detonator *detonator, struct line line)
{
    size_t count = 0;

    for (size_t i = 0; i < LISTS; i++)
        for (const char *const *word = line.lists[i]; word && *word; word++)
            count++;

    const char **words = calloc(count + 1, sizeof *words), **next = words;

    for (size_t i = 0; words && i < LISTS; i++)
        for (const char *const *word = line.lists[i]; word && *word; word++)
            *next++ = *word;

    struct detonator_result *result =
        words ? detonator_call(detonator, words, line.input, line.input_length, -1) : NULL;

    free(words);
    return result;
}

/* A path that starts with a dash must not be read as an option. Returns a new string, or NULL. */
static char *plain_path(const char *path)
{
    char *plain;

    return asprintf(&plain, "%s%s", *path == '-' ? "./" : "", path) < 0 ? NULL : plain;
}

/* No id or checkpoint's name starts so. An empty one is refused for what it is. */
static const char *plain_name(const char *name)
{
    return name && *name != '-' ? name : "";
}

/* The path comes between the first list and the third. */
static struct detonator_result *call_on(const struct detonator *detonator, const char *path, struct line line)
{
    char *plain = path ? plain_path(path) : NULL;
    const char *words[] = {plain, NULL};

    line.lists[1] = words;

    struct detonator_result *result = plain || !path ? call(detonator, line) : NULL;

    free(plain);
    return result;
}

struct detonator_result *detonator_run(const struct detonator *detonator, const char *sample,
                                       const char *const *options)
{
    return call_on(detonator, sample, (struct line){.lists = {WORDS("run", "--json"), NULL, options}});
}

struct detonator_result *detonator_guest_start(const struct detonator *detonator, const char *sample,
                                               const char *const *options)
{
    return call_on(detonator, sample, (struct line){.lists = {WORDS("guest", "start"), NULL, options}});
}

static struct detonator_result *steer(const struct detonator *detonator, const char *verb, const char *id,
                                      const char *more, const char *const *options)
{
    return call(detonator, (struct line){.lists = {WORDS("guest", verb, plain_name(id), more), options}});
}

struct detonator_result *detonator_guest_report(const struct detonator *detonator, const char *id,
                                                const char *const *options)
{
    return steer(detonator, "report", id, "--json", options);
}

struct detonator_result *detonator_guest_end(const struct detonator *detonator, const char *id,
                                             const char *const *options)
{
    return steer(detonator, "end", id, "--json", options);
}

struct detonator_result *detonator_guest_fork(const struct detonator *detonator, const char *id,
                                              const char *const *options)
{
    return steer(detonator, "fork", id, NULL, options);
}

struct detonator_result *detonator_guest_exec(const struct detonator *detonator, const char *id,
                                              const char *const *command, const char *const *options,
                                              const void *input, size_t input_length)
{
    return call(detonator,
                (struct line){{WORDS("guest", "exec", plain_name(id)), options, WORDS("--"), command},
                              input,
                              input_length});
}

struct detonator_result *detonator_guest_put(const struct detonator *detonator, const char *id,
                                             const char *path, const void *bytes, size_t length)
{
    return call_on(detonator, path,
                   (struct line){{WORDS("guest", "put", plain_name(id), "-")}, bytes, length});
}

struct detonator_result *detonator_guest_get(const struct detonator *detonator, const char *id,
                                             const char *path)
{
    return call_on(detonator, path ?: "",
                   (struct line){.lists = {WORDS("guest", "get", plain_name(id)), NULL, WORDS("-")}});
}

struct detonator_result *detonator_guest_pause(const struct detonator *detonator, const char *id)
{
    return steer(detonator, "pause", id, NULL, NULL);
}

struct detonator_result *detonator_guest_resume(const struct detonator *detonator, const char *id)
{
    return steer(detonator, "resume", id, NULL, NULL);
}

struct detonator_result *detonator_guest_wait(const struct detonator *detonator, const char *id,
                                              const char *const *options)
{
    return steer(detonator, "wait", id, NULL, options);
}

struct detonator_result *detonator_guest_checkpoint(const struct detonator *detonator, const char *id,
                                                    const char *name)
{
    return steer(detonator, "checkpoint", id, plain_name(name), NULL);
}

struct detonator_result *detonator_guest_restore(const struct detonator *detonator, const char *id,
                                                 const char *name, const char *const *options)
{
    return steer(detonator, "restore", id, plain_name(name), options);
}

struct detonator_result *detonator_guest_list(const struct detonator *detonator)
{
    return call(detonator, (struct line){.lists = {WORDS("guest", "list", "--json")}});
}
