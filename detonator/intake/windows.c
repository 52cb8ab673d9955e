#include "detonator/intake/windows.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "common/binary/pe.h"
#include "common/binary/shortcut.h"
#include "common/limits.h"
#include "common/text.h"

#define FILE_HERE "\"" LAUNCH_PATH_MARK "\""
#define CSCRIPT "cscript.exe //nologo " FILE_HERE
#define HELP_MAGIC "ITSF\x03"
#define OLE_MAGIC "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
#define MSI_CLASS "\x84\x10\x0c\0\0\0\0\0\xc0\0\0\0\0\0\0F"
#define NAMED_EXPORTS 20
#define EXAMINED_BYTES (16 * KIB)

/* A script is known by its name. One that was renamed is known by a line that only its language has. */
static const struct language {
    const char *names, *suffix, *telling_line;
    const char *command;
} languages[] = {
    {"*.hta", ".hta", "<hta:application", "mshta.exe " FILE_HERE},
    {"*.wsf", ".wsf", "^<(job|package)[ >]", CSCRIPT},
    {"*.vbe *.jse", ".vbe", "^#@~\\^", CSCRIPT},
    {"*.reg", ".reg", "^(Windows Registry Editor Version 5|REGEDIT4)", "regedit.exe /s " FILE_HERE},
    {"*.bat *.cmd", ".bat", "^@echo off|^(setlocal|goto :eof)|%~dp0", FILE_HERE},
    {"*.ps1 *.psm1", ".ps1",
     "^[^#]*(New-Object|Invoke-(Expression|WebRequest|RestMethod)|Start-Process|(Set|New)-ItemProperty) |"
     "^\\$[a-z_0-9]+ *= *\\[[a-z.]+\\]::",
     "powershell.exe -File " FILE_HERE},
    {"*.js", ".js", "new +ActiveXObject *\\(|^ *var .*WScript\\.", CSCRIPT},
    {"*.vbs", ".vbs",
     "^[ \t]*(set +[a-z_0-9]+ *= *(wscript\\.)?|with +)?createobject *\\(|^on error resume next", CSCRIPT},
};

static void give_up(struct launch *launch, char *obstacle)
{
    launch->promise = PROMISE_FOREIGN;
    launch->obstacle = obstacle;
}

static bool has_export(const struct pe_facts *pe, const char *name)
{
    for (size_t i = 0; i < pe->exports.count; i++)
        if (strcmp(pe->exports.items[i], name) == 0)
            return true;
    return *name == '#' && name[1] && !name[1 + strspn(name + 1, "0123456789")] &&
           strtoul(name + 1, NULL, 10) - pe->first_ordinal < pe->ordinals;
}

static char *explain_missing_export(const struct pe_facts *pe, const char *name)
{
    struct buffer text = {0};

    buffer_printf(&text, "it has no export %.100s; it has: %s", name,
                  pe->exports.count ? "" : "none with a name");
    for (size_t i = 0; i < pe->exports.count && i < NAMED_EXPORTS; i++)
        buffer_printf(&text, "%s%.40s", i ? ", " : "", pe->exports.items[i]);
    return buffer_release(&text);
}

/* regsvr32 loads any library, which runs its DllMain, and says nothing if there is no function to call. */
static void plan_library(const struct pe_facts *pe, const char *chosen, struct launch *launch)
{
    const char *folder = pe->bits == 64 ? "C:\\windows\\system32" : "C:\\windows\\syswow64";
    const char *first = pe->exports.count ? pe->exports.items[0] : "";
    char *name = *chosen                                ? xstrdup(chosen)
                 : has_export(pe, "xlAutoOpen")         ? xstrdup("xlAutoOpen")
                 : has_export(pe, "CPlApplet")          ? xstrdup("CPlApplet")
                 : has_export(pe, "DllRegisterServer")  ? xstrdup("DllRegisterServer")
                 : *first && !strpbrk(first, " \t\"%,") ? xstrdup(first)
                 : pe->ordinals                         ? xasprintf("#%u", pe->first_ordinal)
                                                        : NULL;

    launch->promise = PROMISE_LIBRARY;
    if (name && !has_export(pe, name))
        give_up(launch, explain_missing_export(pe, name));
    else if (!name || strcmp(name, "DllRegisterServer") == 0)
        launch->command = xasprintf("%s\\regsvr32.exe /s " FILE_HERE, folder);
    else if (strcmp(name, "CPlApplet") == 0)
        launch->command = xasprintf("%s\\rundll32.exe shell32.dll,Control_RunDLL " FILE_HERE, folder);
    else
        launch->command = xasprintf("%s\\rundll32.exe " FILE_HERE ",%s", folder, name);
    if (!name)
        strings_add(&launch->notes, "It is a DLL with no export, so it was only loaded.");
    else if (!*chosen)
        strings_add(&launch->notes, "It is a DLL, so its export %.100s was called; --export chooses another.",
                    name);
    free(name);
}

static void require_name(struct launch *launch, const char *name, const char *names, const char *suffix)
{
    if (text_fits_any(name, names))
        return;
    launch->suffix = suffix;
    strings_add(&launch->notes, "Windows goes by a file's name, so %s was added to it.", suffix);
}

static void plan_pe(const struct candidate *candidate, const struct pe_facts *pe, struct launch *launch)
{
    if (pe->is_driver) {
        give_up(launch, xstrdup("it is a Windows driver, and Wine has no Windows kernel to load it into"));
    } else if (pe->is_dotnet && pe->is_library && !pe->ordinals) {
        give_up(launch, xstrdup("it is a .NET library, and nothing says which of its methods to call"));
    } else if (!pe_runs_in_guest(pe)) {
        give_up(launch,
                xasprintf("it is for Windows on %s, and Wine runs only x86-64 and x86 here",
                          pe_machine_name(pe->machine) ? pe_machine_name(pe->machine) : "another processor"));
    } else if (pe->is_library) {
        plan_library(pe, candidate->export, launch);
        if (!launch->obstacle)
            require_name(launch, candidate->name, "*.*", ".dll");
    } else {
        launch->command = xstrdup(text_fits(candidate->name, "*.scr") ? FILE_HERE " /S" : FILE_HERE);
        require_name(launch, candidate->name, "*.exe *.scr *.com *.pif", ".exe");
    }
}

/* Takes over the command. */
static void plan_shortcut(char *command, struct launch *launch)
{
    if (!*command || strlen(command) > LIMIT_COMMAND_BYTES) {
        give_up(launch, xstrdup("it is a shortcut with no command that can be started"));
        free(command);
        return;
    }
    for (char *mark; (mark = strchr(command, *LAUNCH_PATH_MARK));)
        *mark = ' ';
    launch->command = command;
    strings_add(&launch->notes, "It is a shortcut, so its command was run.");
}

static bool has_line(struct cursor text, const char *pattern)
{
    char *start = xasprintf("%.*s", (int)cursor_first(text, EXAMINED_BYTES).left, text.data);
    regex_t compiled;

    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NEWLINE | REG_NOSUB | REG_ICASE) != 0)
        abort();

    bool found = regexec(&compiled, start, 0, NULL, 0) == 0;

    regfree(&compiled);
    free(start);
    return found;
}

static const struct language *find_language(const char *name, struct cursor text)
{
    for (size_t i = 0; i < COUNT_OF(languages); i++)
        if (text_fits_any(name, languages[i].names))
            return &languages[i];
    for (size_t i = 0; !text_fits_any(name, "*.sh *.py *.pl") && i < COUNT_OF(languages); i++)
        if (has_line(text, languages[i].telling_line))
            return &languages[i];
    return NULL;
}

/* Wine's cmd reads neither UTF-16 nor a byte order mark, and its regedit needs them. */
static bool plan_script(const struct candidate *candidate, struct launch *launch)
{
    struct cursor file = candidate->file;
    struct buffer converted = {0};
    bool wide = cursor_starts_with(file, "\xff\xfe") || cursor_starts_with(file, "\xfe\xff");

    if (wide)
        text_add_utf16(&converted, cursor_from(file, 2), *file.data == 0xfe);

    struct cursor text = wide ? buffer_cursor(&converted) : file;
    bool marked = cursor_starts_with(text, TEXT_BYTE_ORDER_MARK);

    text = cursor_from(text, marked ? strlen(TEXT_BYTE_ORDER_MARK) : 0);

    bool is_text = wide || text_starts_with(candidate->mime_type, "text/") ||
                   text_fits_any(candidate->mime_type, "*/javascript */octet-stream");
    const struct language *language =
        is_text && (!cursor_starts_with(text, "#!") || has_line(cursor_first(text, 40), "^#!.*pwsh"))
            ? find_language(candidate->name, text)
            : NULL;

    if (language) {
        launch->command = xstrdup(language->command);
        require_name(launch, candidate->name, text_is(language->suffix, ".ps1") ? "*.ps1" : language->names,
                     language->suffix);
    }
    if (language && !text_is(language->suffix, ".reg") && (wide || marked) &&
        text.left <= LIMIT_SAMPLE_BYTES) {
        strings_add(&launch->notes,
                    wide ? "It was changed from UTF-16 to UTF-8." : "Its byte order mark was removed.");
        buffer_add(&launch->content, text.data, text.left);
    }
    buffer_free(&converted);
    return language != NULL;
}

void windows_plan_batch(const struct candidate *candidate, struct launch *launch)
{
    launch->platform = PLATFORM_WINDOWS;
    launch->command = xstrdup(FILE_HERE);
    require_name(launch, candidate->name, "*.bat *.cmd", ".bat");
    buffer_add(&launch->content, candidate->file.data, candidate->file.left);
}

static void plan_help(const struct candidate *candidate, struct launch *launch)
{
    launch->command = xstrdup("hh.exe " FILE_HERE);
    require_name(launch, candidate->name, "*.chm", ".chm");
}

static bool is_installer(struct cursor file)
{
    return cursor_starts_with(file, OLE_MAGIC) &&
           memmem(file.data, file.left, MSI_CLASS, sizeof MSI_CLASS - 1);
}

bool windows_plan(const struct candidate *candidate, struct launch *launch)
{
    char *shortcut = shortcut_command(candidate->file);
    struct pe_facts pe;
    bool ours = true;

    if (pe_examine(candidate->file, &pe))
        plan_pe(candidate, &pe, launch);
    else if (shortcut)
        plan_shortcut(shortcut, launch);
    else if (cursor_starts_with(candidate->file, "MZ") &&
             text_starts_with(candidate->mime_type, "application/"))
        give_up(launch, xstrdup("it is a DOS program, or a Windows one whose header is damaged"));
    else if (is_installer(candidate->file))
        launch->command = xstrdup("msiexec.exe /i " FILE_HERE " /qn");
    else if (cursor_starts_with(candidate->file, HELP_MAGIC))
        plan_help(candidate, launch);
    else
        ours = plan_script(candidate, launch);
    pe_facts_free(&pe);
    if (ours) {
        launch->platform = PLATFORM_WINDOWS;
        launch->promise = launch->promise ? launch->promise : PROMISE_PROGRAM;
    }
    return ours;
}
