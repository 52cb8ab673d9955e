#include "detonator/intake/archives/package.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>

#include "common/limits.h"
#include "common/parsing/pattern.h"
#include "common/stored/json.h"
#include "common/text.h"

#define METADATA_BYTES (1 * MIB)
#define NEEDS_OF_PYTHON "(?m)^Requires-Dist: *([\\w.-]+)"

enum sign {
    NPM_MANIFEST,
    EXTENSION_MANIFEST,
    WHEEL_METADATA,
    SOURCE_METADATA,
    SOURCE_REQUIREMENTS,
    BUILD_SCRIPT,
    PYTHON_MAIN,
    GEM_METADATA,
    GEM_DATA,
    JAVA_MANIFEST,
    JAVA_CLASS,
    WEB_APPLICATION,
    SIGNS
};

/* A path that tells something, and how the file there names dependencies. */
static const struct {
    const char *path, *needs;
} signs[SIGNS] = {
    [NPM_MANIFEST] = {"^[^/]+/package\\.json$", ""},
    [EXTENSION_MANIFEST] = {"^extension\\.vsixmanifest$", NULL},
    [WHEEL_METADATA] = {"^[^/]+\\.dist-info/METADATA$", NEEDS_OF_PYTHON},
    [SOURCE_METADATA] = {"^[^/]+/PKG-INFO$", NEEDS_OF_PYTHON},
    [SOURCE_REQUIREMENTS] = {"\\.egg-info/requires\\.txt$", "(?m)^(\\w[\\w.-]*)"},
    [BUILD_SCRIPT] = {"^[^/]+/(?:setup\\.py|pyproject\\.toml)$", NULL},
    [PYTHON_MAIN] = {"^__main__\\.pyc?$", NULL},
    [GEM_METADATA] = {"^metadata\\.gz$", "(?m)^  name: ([\\w.-]+)"},
    [GEM_DATA] = {"^data\\.tar\\.gz$", NULL},
    [JAVA_MANIFEST] = {"(?i)^META-INF/MANIFEST\\.MF$", "([\\w.-]+)\\.jar\\b"},
    [JAVA_CLASS] = {"\\.class$", NULL},
    [WEB_APPLICATION] = {"^WEB-INF/", NULL},
};

struct survey {
    struct pattern *paths[SIGNS];
    bool has[SIGNS];
    bool has_several_tops, is_locked;
    char *top; /* the first folder */
    struct strings *needs;
};

static struct archive *open_memory(struct cursor bytes, bool is_raw)
{
    struct archive *archive = archive_read_new();

    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_xz(archive);
    if (is_raw) {
        archive_read_support_format_raw(archive);
    } else {
        archive_read_support_format_tar(archive);
        archive_read_support_format_zip_seekable(archive);
    }
    archive_read_open_memory(archive, bytes.data, bytes.left);
    return archive;
}

static struct buffer read_entry(struct archive *archive)
{
    struct buffer text = {0};
    char block[16 * KIB];

    for (la_ssize_t count;
         text.length < METADATA_BYTES && (count = archive_read_data(archive, block, sizeof block)) > 0;)
        buffer_add(&text, block, (size_t)count);
    return text;
}

static void add_need(struct strings *needs, struct cursor name)
{
    if (needs->count < LIMIT_SUPPLIES && name.left <= LIMIT_LABEL_BYTES)
        strings_add(needs, "%.*s", (int)name.left, name.data);
}

static void read_npm_needs(struct cursor text, struct strings *needs)
{
    json_object *manifest = json_parse_object(text.data, text.left);

    FOR_EACH_WORD (section, "dependencies", "optionalDependencies", "peerDependencies") {
        if (!json_object_is_type(json_member(manifest, section), json_type_object))
            continue;
        json_object_object_foreach (json_member(manifest, section), name, range)
            if (range)
                add_need(needs, cursor_of_text(name));
    }
    json_object_put(manifest);
}

static void read_needs(struct archive *archive, enum sign sign, struct strings *needs)
{
    struct buffer stored = read_entry(archive);
    struct archive *inner = open_memory(buffer_cursor(&stored), true);
    struct buffer text = archive_read_next_header(inner, &(struct archive_entry *){0}) == ARCHIVE_OK
                             ? read_entry(inner)
                             : (struct buffer){0};
    struct pattern *pattern = pattern_make(signs[sign].needs);
    struct cursor rest = buffer_cursor(&text), name;

    if (sign == NPM_MANIFEST)
        read_npm_needs(cursor_from(rest, cursor_starts_with(rest, TEXT_BYTE_ORDER_MARK)
                                             ? strlen(TEXT_BYTE_ORDER_MARK)
                                             : 0),
                       needs);
    while (sign != NPM_MANIFEST && pattern_finds(pattern, rest, &name)) {
        add_need(needs, name);
        rest = cursor_from(rest, (size_t)(name.data + name.left - rest.data));
    }
    pattern_free(pattern);
    buffer_free(&text);
    archive_read_free(inner);
    buffer_free(&stored);
}

static void take_entry(struct survey *survey, struct archive *archive, struct archive_entry *entry)
{
    const char *path = archive_entry_pathname(entry) ?: "";

    path += text_starts_with(path, "./") ? 2 : 0;
    survey->is_locked |= archive_entry_is_encrypted(entry) != 0;
    if (archive_entry_filetype(entry) == AE_IFDIR)
        return;
    survey->top = survey->top ?: xasprintf("%.*s/", (int)strcspn(path, "/"), path);
    survey->has_several_tops |= !text_starts_with(path, survey->top) && !text_starts_with(path, "._");
    for (enum sign sign = 0; sign < SIGNS; sign++) {
        if (survey->has[sign] || !pattern_finds(survey->paths[sign], cursor_of_text(path), NULL))
            continue;
        survey->has[sign] = true;
        if (signs[sign].needs)
            read_needs(archive, sign, survey->needs);
    }
}

/* A project's folder has a package.json or a setup.py too, so those count only in a packer's own layout. */
static const char *judge(const struct survey *survey, const char *name, bool is_zip)
{
    const bool *has = survey->has;
    bool is_one_folder = survey->top && !survey->has_several_tops;

    if (is_one_folder && has[BUILD_SCRIPT] && has[SOURCE_METADATA])
        return "sdist";
    if (!is_zip && is_one_folder && has[NPM_MANIFEST] &&
        (text_is(survey->top, "package/") || text_fits(name, "*.tgz")))
        return "npm";
    if (!is_zip)
        return has[GEM_METADATA] && has[GEM_DATA] ? "gem" : "source";
    if (has[EXTENSION_MANIFEST] && has[NPM_MANIFEST])
        return "vsix";
    if (has[JAVA_CLASS] && !has[WEB_APPLICATION] && (has[JAVA_MANIFEST] || text_fits(name, "*.jar")))
        return "jar";
    return has[PYTHON_MAIN] ? "zipapp" : has[WHEEL_METADATA] ? "wheel" : "source";
}

const char *package_examine(struct cursor file, const char *name, struct strings *needs)
{
    struct archive *archive = open_memory(file, false);
    struct survey survey = {.needs = needs};
    struct archive_entry *entry;
    uint64_t bytes = 0;
    int status;

    for (enum sign sign = 0; sign < SIGNS; sign++)
        survey.paths[sign] = pattern_make(signs[sign].path);
    while (((status = archive_read_next_header(archive, &entry)) == ARCHIVE_OK || status == ARCHIVE_WARN) &&
           archive_file_count(archive) <= LIMIT_PACKAGE_FILES &&
           (uint64_t)archive_entry_size(entry) <= LIMIT_UNPACKED_BYTES - bytes) {
        bytes += (uint64_t)archive_entry_size(entry);
        take_entry(&survey, archive, entry);
    }

    const char *kind =
        status != ARCHIVE_EOF || survey.is_locked || !survey.top
            ? NULL
            : judge(&survey, name,
                    (archive_format(archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_ZIP);

    for (enum sign sign = 0; sign < SIGNS; sign++)
        pattern_free(survey.paths[sign]);
    free(survey.top);
    archive_read_free(archive);
    return kind;
}
