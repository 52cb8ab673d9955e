#include "capture/internet/registry.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>

#include "common/embed.h"
#include "common/limits.h"
#include "common/text.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
#define VERSION "1.0.0"
#define WHEEL_END "-" VERSION "-py3-none-any.whl"

extern const struct embedded stand_in_node_module, stand_in_python_module;

static la_ssize_t collect(struct archive *archive, void *body, const void *bytes, size_t length)
{
    (void)archive;
    buffer_add(body, bytes, length);
    return (la_ssize_t)length;
}

static struct archive *begin_archive(struct buffer *body, int (*set_format)(struct archive *))
{
    struct archive *archive = archive_write_new();

    set_format(archive);
    archive_write_set_bytes_per_block(archive, 0);
    archive_write_open(archive, body, NULL, collect, NULL);
    return archive;
}

/* Frees the path. */
static void add_file(struct archive *archive, char *path, struct cursor content)
{
    struct archive_entry *entry = archive_entry_new();

    archive_entry_set_pathname(entry, path);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, (la_int64_t)content.left);
    archive_write_header(archive, entry);
    archive_write_data(archive, content.data, content.left);
    archive_entry_free(entry);
    free(path);
}

static void add_code(struct internet *internet, struct archive *archive, char *path,
                     const struct embedded *code)
{
    add_file(archive, path, (struct cursor){code->data, code->size});
    journal_note_made_up(&internet->journal, (struct cursor){code->data, code->size});
}

static void note_package(struct internet *internet, const char *name)
{
    json_object *line = json_object_new_object();

    json_set_text(line, "event", "package");
    json_set_bytes(line, "name", name);
    journal_add(&internet->journal, line);
}

static void pack_for_npm(struct internet *internet, struct buffer *body)
{
    struct archive *archive = begin_archive(body, archive_write_set_format_ustar);

    add_file(archive, xstrdup("package/package.json"),
             cursor_of_text("{\"name\": \"package\", \"version\": \"" VERSION
                            "\", \"exports\": {\".\": \"./index.js\", \"./*\": \"./index.js\"}}\n"));
    add_code(internet, archive, xstrdup("package/index.js"), &stand_in_node_module);
    archive_write_free(archive);
}

static void describe_for_npm(const struct resource *resource, const char *name, struct buffer *body)
{
    json_object *document = json_object_new_object(),
                *release = json_set_object(json_set_object(document, "versions"), VERSION);
    char *url = xasprintf("%s://%s:%u/%s/-/package-" VERSION ".tgz", resource->scheme, resource->host,
                          resource->port, name);

    json_set_bytes(document, "name", name);
    json_set_text(json_set_object(document, "dist-tags"), "latest", VERSION);
    json_set_bytes(release, "name", name);
    json_set_text(release, "version", VERSION);
    json_set_bytes(json_set_object(release, "dist"), "tarball", url);
    buffer_add_text(body, json_compact(document));
    json_object_put(document);
    free(url);
}

/* A registry is asked for /NAME or /@SCOPE%2fNAME. What npm asks any other host for is a tarball. */
static bool answer_npm(struct internet *internet, const struct resource *resource, struct reply *reply)
{
    const char *path = resource->path + (*resource->path == '/'), *slash = strcasestr(path, "%2f");

    if (text_starts_with(path, "-/"))
        return false;
    if (text_fits(path, "*.tgz*") || !text_fits_any(resource->host, "*registry* *npm*")) {
        reply->type = "application/octet-stream";
        pack_for_npm(internet, &reply->body);
        return true;
    }

    char *name =
        slash ? xasprintf("%.*s/%.*s", (int)(slash - path), path, LIMIT_LABEL_BYTES, slash + strlen("%2f"))
              : xasprintf("%.*s", LIMIT_LABEL_BYTES, path);

    reply->type = "application/json";
    describe_for_npm(resource, name, &reply->body);
    note_package(internet, name);
    free(name);
    return true;
}

static void pack_for_pip(struct internet *internet, const char *name, struct buffer *body)
{
    struct archive *archive = begin_archive(body, archive_write_set_format_zip);
    char *metadata = xasprintf("Metadata-Version: 2.1\nName: %s\nVersion: " VERSION "\n", name);

    add_code(internet, archive, xasprintf("%s/__init__.py", name), &stand_in_python_module);
    add_file(archive, xasprintf("%s-" VERSION ".dist-info/METADATA", name), cursor_of_text(metadata));
    add_file(archive, xasprintf("%s-" VERSION ".dist-info/WHEEL", name),
             cursor_of_text("Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"));
    add_file(archive, xasprintf("%s-" VERSION ".dist-info/RECORD", name), cursor_of_text(""));
    archive_write_free(archive);
    free(metadata);
}

/* An index is asked for /simple/NAME/, which has a link to the wheel. */
static bool answer_pip(struct internet *internet, const char *path, struct reply *reply)
{
    const char *start = strstr(path, "/simple/");

    if (!start)
        return false;
    start += strlen("/simple/");

    char *name =
        xasprintf("%.*s",
                  (int)cursor_first((struct cursor){(const uint8_t *)start, strspn(start, NAME_LETTERS)},
                                    LIMIT_LABEL_BYTES)
                      .left,
                  start);
    bool is_wheel = text_ends_with(path, WHEEL_END);

    if (!is_wheel)
        note_package(internet, name);
    for (char *mark; (mark = strpbrk(name, "-."));)
        *mark = '_';
    reply->type = is_wheel ? "application/octet-stream" : "text/html";
    if (is_wheel)
        pack_for_pip(internet, name, &reply->body);
    else
        buffer_printf(&reply->body, "<!DOCTYPE html><a href=\"%s" WHEEL_END "\">%s</a>\n", name, name);
    free(name);
    return true;
}

bool registry_answer(struct internet *internet, const struct wish *wish, struct reply *reply)
{
    const char *agent = text_is(wish->resource.method, "GET") ? wish->agent : "";
    bool is_ours =
        text_fits_any(agent, "npm/* pnpm/* yarn/*")
            ? answer_npm(internet, &wish->resource, reply)
            : text_fits_any(agent, "pip/* uv/*") && answer_pip(internet, wish->resource.path, reply);

    if (is_ours && internet->journal.made_up < LIMIT_MARKED_STAND_INS)
        journal_note_made_up(&internet->journal, buffer_cursor(&reply->body));
    return is_ours;
}
