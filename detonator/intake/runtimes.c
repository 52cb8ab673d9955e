#include "detonator/intake/runtimes.h"

#include <elf.h>
#include <string.h>

#include "common/limits.h"
#include "common/packages.h"
#include "common/parsing/pattern.h"
#include "common/text.h"

#define EXAMINED_BYTES (4 * MIB)
#define NAMED_EXPORTS 20
#define EXPORT_BYTES 100
#define FIRST_JAVA_VERSION 45 /* a Mach-O file with the same magic has a smaller count there */
#define FIRST_LINE(names) "\\A(?:\\xef\\xbb\\xbf)?#![^\\n]*[/ ](?:" names ")[\\d.]*\\s"
#define SCRIPT_HOST "(?i)\\bActiveXObject\\b|\\bWScript\\b|\\bWSH\\.|\\bGetObject\\s*\\("
/* Windows' JScript has none of these. */
#define NODE_MODULE                                                                                          \
    "(?m)\\brequire\\s*\\(\\s*['\"`](?:node:)?(?:child_process|fs|https?|os|net|dns|path|crypto)['\"`]|"     \
    "^import [^\\n]*\\bfrom ['\"]"
#define NODE_ONLY "(?m)^\\s*(?:const|let|class|export) [\\w{\\[$]|\\) ?=> ?[{(\\w]|" NODE_MODULE
#define NODE_LIKELY                                                                                          \
    "\\brequire\\b|\\bprocess[.\\[]|\\bmodule\\.exports\\b|\\bBuffer[.\\[]|\\bconsole[.\\[]|__dirname"

static const struct kind {
    const char *name, *note;
} kinds[] = {
    {"npm", "It is an npm package, so it was installed and required, and its programs were started."},
    {"vsix", "It is a VS Code extension, so it was activated in Node, with a stand-in for the editor."},
    {"wheel", "It is a Python wheel, so it was installed and imported, and its entry points were called."},
    {"sdist", "It is a Python source package, so it was built, installed and imported, and its entry points "
              "were called."},
    {"gem", "It is a Ruby gem, so it was installed and required, and its programs were started."},
    {"jar", "It is a JAR, so Java ran it."},
    {"class", "It is a class file, so Java ran it."},
    {"php", "It is PHP, so it was run from the command line, and then served and sent requests."},
    {"rpm", "It is an RPM package, so root installed it, ignoring its dependencies."},
    {"appimage", "It is an AppImage, so it was unpacked and its AppRun was started."},
    {"library",
     "It is a shared object, so it was preloaded into /usr/bin/true, and then its exports were called."},
    {"source", "It was unpacked, and the command ran in its folder."},
    {"bundle", "It is a Git bundle, so it was cloned, and the command ran in the checkout."},
};

/* `detail` may be NULL. Returns false for a kind that is not known. */
static bool drive(struct launch *launch, const char *name, const char *detail, enum platform platform)
{
    for (const struct kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
        if (!text_is(name, kind->name))
            continue;
        FOR_EACH_WORD (word, PACKAGE_PYTHON, "-ESB", PACKAGE_DRIVER)
            strings_add(&launch->before, "%s", word);
        strings_add(&launch->before, "%s%s%s", name, detail ? ":" : "", detail ?: "");
        strings_add(&launch->notes, "%s", kind->note);
        launch->has_driver = true;
        launch->platform = platform;
    }
    return launch->has_driver;
}

static bool has(const struct candidate *candidate, const char *expression)
{
    return pattern_is_in(expression, cursor_first(candidate->file, EXAMINED_BYTES), NULL);
}

/* For a file that any image with Python can run. */
static enum platform best_platform(const struct candidate *candidate)
{
    return candidate->setting == SETTING_DEVELOPER ? PLATFORM_DEVELOPER : PLATFORM_LINUX;
}

static bool give_to(struct launch *launch, const char *interpreter, enum platform platform)
{
    strings_add(&launch->before, "%s", interpreter);
    strings_add(&launch->notes, "It has no #! line, so it was given to %s.", interpreter);
    launch->platform = platform;
    return true;
}

/* A web shell may hide behind the start of a picture, or in a page. */
static bool is_php(const struct candidate *candidate)
{
    if (cursor_starts_with(candidate->file, "#!"))
        return candidate->setting < SETTING_WINDOWS && has(candidate, FIRST_LINE("php"));
    if (text_fits_any(candidate->name, "*.php *.php3 *.php4 *.php5 *.php7 *.php8 *.phtml *.pht *.phar"))
        return has(candidate, "<\\?");
    return has(candidate, "(?i)\\A(?:\\xef\\xbb\\xbf)?\\s*<\\?(?:php\\s|=)") ||
           (text_fits_any(candidate->mime_type, "image/* text/html text/x-php") &&
            !text_fits(candidate->name, "*.*htm*") && has(candidate, "(?i)<\\?php\\s"));
}

/* A script that says nothing either way is left to Windows, where it would open with a double click. */
static bool is_for_node(const struct candidate *candidate)
{
    if (text_fits_any(candidate->name, "*.mjs *.cjs"))
        return true;
    if (!text_fits(candidate->name, "*.js"))
        return !text_fits_any(candidate->name, "*.sh *.py *.pl *.md *.txt *.*htm* *.ts *.json") &&
               text_fits_any(candidate->mime_type, "text/plain */javascript") &&
               has(candidate, "(?m)^(?:(?:const|let|var) [^\\n]*)?(?:" NODE_MODULE ")");
    return candidate->setting != SETTING_WINDOWS &&
           has(candidate, has(candidate, SCRIPT_HOST) ? NODE_ONLY : NODE_ONLY "|" NODE_LIKELY);
}

static bool plan_text(const struct candidate *candidate, struct launch *launch)
{
    if (is_php(candidate))
        return drive(launch, "php", NULL, PLATFORM_DEVELOPER);
    if (has(candidate, "\\A(?:\\xef\\xbb\\xbf)?#!"))
        return false;
    if (is_for_node(candidate))
        return give_to(launch, "/usr/bin/node", PLATFORM_DEVELOPER);
    return text_fits(candidate->name, "*.rb") && give_to(launch, "/usr/bin/ruby", PLATFORM_DEVELOPER);
}

static bool plan_kind(const struct candidate *candidate, struct launch *launch)
{
    struct cursor file = candidate->file;
    const char *package = candidate->package;

    if (text_is(package, "zipapp"))
        return give_to(launch, PACKAGE_PYTHON, best_platform(candidate));
    if (package && *package)
        return drive(launch, package, NULL,
                     text_is(package, "source") ? best_platform(candidate) : PLATFORM_DEVELOPER);
    if (cursor_starts_with(file, "\xed\xab\xee\xdb"))
        return launch->needs_root = drive(launch, "rpm", NULL, PLATFORM_DEVELOPER);
    if (cursor_starts_with(file, "\xca\xfe\xba\xbe") && cursor_little(file, 7, 1) >= FIRST_JAVA_VERSION)
        return drive(launch, "class", NULL, PLATFORM_DEVELOPER);
    if (has(candidate, "(?s)\\A.[\\x0c-\\x0f]\\r\\n[\\0-\\3]\\0\\0\\0.{8}[c\\xe3]|\\A\\x03\\xf3\\r\\n")) {
        launch->suffix = text_fits(candidate->name, "*.pyc") ? NULL : ".pyc";
        return give_to(launch, PACKAGE_PYTHON, best_platform(candidate));
    }
    if (!has(candidate, "\\A# v[23] git bundle\\n"))
        return !cursor_starts_with(file, "MZ") && plan_text(candidate, launch);
    if (!candidate->has_command)
        launch->obstacle = xstrdup("it is a Git bundle, and --command must say what to run in it");
    return launch->obstacle || drive(launch, "bundle", NULL, PLATFORM_DEVELOPER);
}

bool runtimes_plan(const struct candidate *candidate, struct launch *launch)
{
    if (!plan_kind(candidate, launch))
        return false;
    launch->promise = PROMISE_PROGRAM;
    return true;
}

/* An image that the analyst chose may well have the interpreter. */
void runtimes_choose_image(const struct candidate *candidate, struct launch *launch)
{
    if (candidate->setting < SETTING_WINDOWS && has(candidate, FIRST_LINE("node|nodejs|ruby")))
        launch->platform = PLATFORM_DEVELOPER;
}

/* Its file system follows the table of sections. */
static bool plan_appimage(const struct candidate *candidate, struct launch *launch)
{
    struct cursor file = candidate->file;
    uint64_t offset = cursor_little(file, offsetof(Elf64_Ehdr, e_shoff), 8) +
                      cursor_little(file, offsetof(Elf64_Ehdr, e_shnum), 2) * sizeof(Elf64_Shdr);
    char *detail = xasprintf("%lu", offset);

    if (cursor_starts_with(cursor_from(file, EI_ABIVERSION), "AI\2") &&
        cursor_starts_with(cursor_from(file, offset), "hsqs"))
        drive(launch, "appimage", detail, PLATFORM_DEVELOPER);
    free(detail);
    return launch->has_driver;
}

static bool is_callable(const char *name)
{
    return strlen(name) <= EXPORT_BYTES && !text_fits_any(name, "_init _fini") &&
           pattern_is_in("\\A[\\w.$]+\\z", cursor_of_text(name), NULL);
}

static char *explain_missing_export(const struct elf_facts *elf, const char *name)
{
    struct buffer text = {0};

    buffer_printf(&text, "it has no export %.100s; it has: %s", name, elf->exports.count ? "" : "none");
    for (size_t i = 0; i < elf->exports.count && i < NAMED_EXPORTS; i++)
        buffer_printf(&text, "%s%.40s", i ? ", " : "", elf->exports.items[i]);
    return buffer_release(&text);
}

/* An image that the analyst chose may lack Python, so there it takes --export. */
static bool plan_exports(const struct candidate *candidate, const struct elf_facts *elf,
                         struct launch *launch)
{
    const char *chosen = candidate->export;
    struct buffer detail = {0};
    size_t count = 0;

    for (size_t i = 0; i < elf->exports.count; i++)
        if (is_callable(elf->exports.items[i]) &&
            (*chosen ? !count && text_is(chosen, elf->exports.items[i])
                     : candidate->setting < SETTING_WINDOWS) &&
            count++ < LIMIT_EXPORTS)
            buffer_printf(&detail, "%s,", elf->exports.items[i]);
    buffer_printf(&detail, "%zu", count > LIMIT_EXPORTS ? count - LIMIT_EXPORTS : 0);
    if (count)
        launch->needs_plain_name = drive(launch, "library", buffer_text(&detail), PLATFORM_LINUX);
    else if (*chosen)
        launch->obstacle = explain_missing_export(elf, chosen);
    buffer_free(&detail);
    return count || *chosen;
}

bool runtimes_plan_elf(const struct candidate *candidate, const struct elf_facts *elf, struct launch *launch)
{
    if (elf->bits != 64)
        return false;
    return elf->shared_object ? !candidate->has_command && plan_exports(candidate, elf, launch)
                              : plan_appimage(candidate, launch);
}
