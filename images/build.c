#include "images/build.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/limits.h"
#include "common/text.h"
#include "images/image.h"
#include "images/image_store.h"
#include "images/script.h"

#define DEFAULT_MIB 512

static void add_words(json_object *list, json_object *words)
{
    FOR_EACH_ROW (word, words)
        json_include_text(list, json_as_text(word));
}

/* What the base has under `key`, and then the words of the recipe's setting. */
static void extend_list(const struct image_build *build, json_object *manifest, const char *key,
                        const char *setting)
{
    json_object *list = json_set_array(manifest, key);

    add_words(list, build->imported ? NULL : json_member(build->base.manifest, key));
    add_words(list, json_member(build->recipe.settings, setting));
}

static void describe(const struct image_build *build, json_object *manifest)
{
    json_object *base = build->base.manifest;
    const char *memory = recipe_word(&build->recipe, "memory");

    json_set_int(manifest, "format", STORE_FORMAT_LAYERED);
    json_set_int(manifest, "built", clock_read(CLOCK_REALTIME));
    json_set_bytes(manifest, build->imported ? "imported" : "source",
                   build->imported ? build->imported : build->recipe_folder);
    json_set_text(manifest, "recipe", build->recipe.digest.hex);
    json_set_text(manifest, "base", base && !build->imported ? json_text(base, "name") : NULL);
    json_set_text(manifest, "suite",
                  build->imported ? ""
                  : base          ? json_text(base, "suite")
                                  : recipe_word(&build->recipe, "suite"));
    json_set_int(manifest, "memory_mib",
                 *memory ? strtol(memory, NULL, 10)
                 : base  ? json_int(base, "memory_mib")
                         : DEFAULT_MIB);
    extend_list(build, manifest, "chosen", "packages");
    extend_list(build, manifest, "runs", "runs");
    extend_list(build, manifest, "decoys", "");
    extend_list(build, manifest, "env", "");
    json_set_array(manifest, "diverted");
    json_set_object(manifest, "packages");
    json_set_object(manifest, "users");
}

/* A line is a kind, a tab, and one or two more fields. */
static void take_note(json_object *manifest, char *line)
{
    const char *kind = strsep(&line, "\t"), *first = strsep(&line, "\t");
    json_object *place = json_member(manifest, kind), *text = first ? json_bytes(first, strlen(first)) : NULL;

    if (text && line && (strcmp(kind, "packages") == 0 || strcmp(kind, "users") == 0))
        json_set_bytes(place, json_as_text(text), line);
    else if (text && text_fits_any(kind, "decoys diverted env"))
        json_include_text(place, json_as_text(text));
    else if (text && strcmp(kind, "shell") == 0)
        json_set_bytes(manifest, kind, first);
    json_object_put(text);
}

/* Reads and removes the file that the script left for the manifest. */
static bool take_notes(const char *folder, json_object *manifest, struct error *error)
{
    char *path = xasprintf("%s/notes", folder);
    struct buffer text = {0};
    struct strings lines = {0};
    bool ok = read_file(AT_FDCWD, path, 4 * MIB, &text, error) && remove_tree(path, error);

    strings_split(&lines, buffer_text(&text), "\n");
    for (size_t i = 0; i < lines.count; i++)
        take_note(manifest, lines.items[i]);
    strings_free(&lines);
    buffer_free(&text);
    free(path);
    return ok;
}

static void add_argument(struct strings *arguments, const char *name, json_object *words)
{
    struct buffer joined = {0};

    for (size_t i = 0; i < json_count(words); i++)
        buffer_printf(&joined, "%s%s", i ? " " : "", json_as_text(json_at(words, i)));
    strings_add(arguments, "%s=%s", name, buffer_text(&joined));
    buffer_free(&joined);
}

/* The base is named by our descriptors, so that it stays whole if it is rebuilt meanwhile. */
static void add_base(struct strings *arguments, const struct stored *base)
{
    struct buffer packages = {0};

    strings_add(arguments, "base_kernel=/proc/%d/fd/%d", getpid(), base->fds[IMAGE_KERNEL]);
    strings_add(arguments, "base_root=/proc/%d/fd/%d", getpid(), base->fds[IMAGE_ROOT]);
    strings_add(arguments, "base_modules=/proc/%d/fd/%d", getpid(), base->fds[IMAGE_MODULES]);
    strings_add(arguments, "base_digest=%s", image_store_root_digest(base->manifest));
    add_argument(arguments, "base_diverted", json_member(base->manifest, "diverted"));
    json_object_object_foreach (json_member(base->manifest, "packages"), name, version)
        buffer_printf(&packages, "%s=%s ", name, json_as_text(version));
    strings_add(arguments, "base_packages=%s", buffer_text(&packages));
    buffer_free(&packages);
}

bool image_build_root(const struct image_build *build, const char *folder, json_object *manifest,
                      struct error *error)
{
    struct strings arguments = {0};
    bool adds_packages = json_member(build->recipe.settings, "packages");

    describe(build, manifest);
    if (adds_packages && !*json_text(manifest, "suite"))
        return error_refuse(error, "packages cannot be added to an imported image; use files/ and setup.sh");
    strings_add(&arguments, "output=%s", folder);
    strings_add(&arguments, "downloads=%s/downloads/%s", build->home, json_text(manifest, "name"));
    strings_add(&arguments, "%s=%s", build->imported ? "imported" : "recipe",
                build->imported ? build->imported : build->recipe_folder);
    strings_add(&arguments, "suite=%s", json_text(manifest, "suite"));
    strings_add(&arguments, "afresh=%s", build->afresh ? "yes" : "");
    strings_add(&arguments, "hostname=%s", recipe_word(&build->recipe, "hostname"));
    strings_add(&arguments, "build_memory=%s", recipe_word(&build->recipe, "build_memory"));
    add_argument(&arguments, "packages", adds_packages ? json_member(manifest, "chosen") : NULL);
    add_argument(&arguments, "users", json_member(build->recipe.settings, "users"));
    add_argument(&arguments, "runs", json_member(build->recipe.settings, "runs"));
    if (build->base.manifest)
        add_base(&arguments, &build->base);

    bool ok = script_run("build-root.sh", (const char *const *)arguments.items, build->log, build->progress,
                         error) &&
              take_notes(folder, manifest, error);

    strings_free(&arguments);
    return ok;
}

bool image_build_start(const struct image_build *build, const char *agent, const char *folder,
                       struct error *error)
{
    char *ready = xasprintf("%s/ready", folder);
    bool ok = (!build->recipe_folder ||
               write_file(AT_FDCWD, ready, build->ready.data, build->ready.length, error)) &&
              script_run("build-initramfs.sh", (const char *[]){agent, folder, NULL}, build->log,
                         build->progress, error);

    free(ready);
    return ok;
}

void image_build_free(struct image_build *build)
{
    stored_close(&build->base);
    recipe_free(&build->recipe);
    buffer_free(&build->ready);
    free(build->recipe_folder);
    free(build->log);
}
