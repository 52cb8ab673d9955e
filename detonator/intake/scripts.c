#include "detonator/intake/scripts.h"

#include <string.h>

#include "common/limits.h"
#include "common/parsing/pattern.h"
#include "common/text.h"

#define LINE_BYTES (2 * KIB) /* that are read of each */

/* Many commands are English words too, so one counts only with an option, a path or the like after it. */
#define SHELL_LINE                                                                                           \
    "^(?:(?:sudo|nohup|exec|busybox) +)*(?:/[\\w/]*bin/)?(?:curl|wget|tftp|nc|ncat|socat|ssh|scp|ping|"      \
    "ch(?:mod|own|attr)|crontab|echo|printf|cat|cd|cp|mv|rm|ls|ln|dd|mkdir|touch|install|(?:ba|da|z)?sh|"    \
    "python[\\d.]*|perl|php|node|base64|openssl|tar|p?kill(?:all)?|systemctl|user(?:add|mod)|iptables|"      \
    "export|eval|source|set|sed|awk|grep|find|tee|mount|insmod|apt(?:-get)?|pip3?|uname|history|sleep)"      \
    "(?: +[\\w.]+){0,2} +(?:[-/~$'\"<>|&+]|\\w+://|\\w+=|\\.+/|\\d+$)|^(?:\\. +)?\\.{1,2}/\\w|"              \
    "^(?:\\. +/|/(?:tmp|usr/s?bin|s?bin)/[\\w.-]+ +-)|^(?:fi|done|esac)$|; *(?:then|do)$|^\\w+=\"?\\$\\(|"   \
    "\\| *(?:ba)?sh\\b|2>&1|> ?/(?:dev|etc|tmp|root|var)/"
#define HERE_DOCUMENT "(?<!<)<<-? ?['\"\\\\]?([A-Za-z_]\\w*)['\"]?(?: *[>|;&].*)?$"

enum {
    SHELL,
    PYTHON,
    PERL,
    BATCH
};

/* libmagic calls most short scripts plain text, so lines decide. A hint only makes a language worth a try. */
static const struct language {
    const char *interpreter, *names, *mime_type, *telling_line, *hint;
} languages[SCRIPT_LANGUAGES] = {
    [SHELL] = {LAUNCH_SHELL, "*.sh *.bash", "text/x-shellscript", SHELL_LINE, "^(?:echo|exit|cd|if \\[) "},
    [PYTHON] =
        {"/usr/bin/python3", "*.py", "text/x-script.python",
         "^(?:import [\\w.]+(?: as \\w+)?(?:, ?[\\w.]+)* *(?:[;#]|$)|from [\\w.]+ import [\\w(*]|"
         "(?:def|class) \\w+.*:$|print\\(.*[^;]$|(?:exec|eval|open)\\(.*[^;]$|(?:os|sys|subprocess)\\.\\w+)|"
         "__import__\\(",
         "^[\\w.]+(?: ?= ?[\\w.]+)?\\(.*\\)|^\\w+ = |^(?:for|with|if|while|try)\\b.*:"},
    [PERL] = {"/usr/bin/perl", "*.pl", "text/x-perl",
              "^(?:use [A-Za-z][\\w:]*(?: [q'\"(].*)?;|my [$@%(].*;|print [\"$].*;$|\\$\\w+ ?= ?.*;$|sub "
              "\\w+ ?\\{)",
              "^(?:system|exec|print|open|eval|unlink)\\b.*[\"')];?$"},
    [BATCH] =
        {NULL, "", "text/x-msdos-batch",
         "(?i)^@?(?:rem |echo(?:\\.| off| on)|set (?:/[ap] )?\"?\\w+=|if (?:not "
         ")?(?:exist|errorlevel|defined) |"
         "goto :?\\w+$|call :|for /[fldr] |exit /b|reg(?:\\.exe)? (?:add|delete|query) |net1? "
         "(?:user|use|stop) |"
         "(?:cmd|start|del|copy|xcopy|move|schtasks|taskkill|bitsadmin|timeout|attrib|rd|dir)(?:\\.exe)? +"
         "(?:/\\w+(?: |$)|\"\"|\\S*\\\\)|(?:certutil|powershell)(?:\\.exe)? +[-/]|(?:wmic|vssadmin|netsh) "
         "\\w)|"
         "^@?(?:echo|cd|md|mkdir|curl|type|ping)\\b.*(?:%[a-z_]{3,}%|\\b[c-e]:\\\\|> ?nul\\b)",
         "(?!)"},
};

struct reading {
    size_t lines, telling[SCRIPT_LANGUAGES];
    bool hinted[SCRIPT_LANGUAGES];
};

/* What a here-document holds says nothing of the script around it. One that never ends is none. */
static bool skip_here_document(struct cursor *rest, struct cursor word)
{
    for (struct cursor ahead = *rest; ahead.left;) {
        struct cursor line = cursor_trim(cursor_take_line(&ahead));

        if (line.left == word.left && memcmp(line.data, word.data, word.left) == 0) {
            *rest = ahead;
            return true;
        }
    }
    return false;
}

static struct reading read_lines(struct cursor text)
{
    struct pattern *telling[SCRIPT_LANGUAGES], *hints[SCRIPT_LANGUAGES],
        *opening = pattern_make(HERE_DOCUMENT);
    struct reading reading = {0};
    bool documents_end = true;

    for (size_t i = 0; i < SCRIPT_LANGUAGES; i++) {
        telling[i] = pattern_make(languages[i].telling_line);
        hints[i] = pattern_make(languages[i].hint);
    }
    while (text.left) {
        struct cursor line = cursor_first(cursor_trim(cursor_take_line(&text)), LINE_BYTES), word;

        if (!line.left || *line.data == '#')
            continue;
        reading.lines++;
        for (size_t i = 0; i < SCRIPT_LANGUAGES; i++) {
            reading.telling[i] += pattern_finds(telling[i], line, NULL);
            reading.hinted[i] = reading.hinted[i] || pattern_finds(hints[i], line, NULL);
        }
        if (documents_end && pattern_finds(opening, line, &word))
            documents_end = skip_here_document(&text, word);
    }
    for (size_t i = 0; i < SCRIPT_LANGUAGES; i++) {
        pattern_free(telling[i]);
        pattern_free(hints[i]);
    }
    pattern_free(opening);
    return reading;
}

bool script_has_prose_name(const char *name)
{
    return text_fits_any(name, "*.txt *.text *.md *.markdown *.rst *.adoc *.log") ||
           (!strchr(name, '.') && text_fits_any(name, "README* INSTALL NEWS CHANGE* LICEN* COPYING* NOTICE"));
}

/* The name counts most, and then the lines. Shell is what any other text is taken for. */
static size_t weigh(size_t language, const struct reading *reading, const struct candidate *candidate,
                    bool has_commands)
{
    if (text_fits_any(candidate->name, languages[language].names))
        return SIZE_MAX;
    return 4 * reading->telling[language] + (reading->hinted[language] ? 1 : 0) +
           (strcmp(candidate->mime_type, languages[language].mime_type) == 0 ? 3 : 0) +
           (language == SHELL && !has_commands ? 2 : 0);
}

/* A manual quotes commands too, so a text with such a name must consist of them. */
static enum promise promise_of(size_t language, const struct reading *reading,
                               const struct candidate *candidate)
{
    size_t telling = reading->telling[language];

    if (text_fits_any(candidate->name, languages[language].names))
        return PROMISE_PROGRAM;
    if (script_has_prose_name(candidate->name))
        return 2 * telling > reading->lines ? PROMISE_TEXT : PROMISE_NONE;
    if (telling && (language == PYTHON || language == PERL) && !strchr(candidate->name, '.'))
        return PROMISE_PROGRAM;
    return telling && 3 * telling >= reading->lines ? PROMISE_TEXT : PROMISE_NONE;
}

static bool is_our_type(const char *mime_type)
{
    for (size_t i = 0; i < SCRIPT_LANGUAGES; i++)
        if (strcmp(mime_type, languages[i].mime_type) == 0)
            return true;
    return strcmp(mime_type, "text/plain") == 0;
}

struct script_guesses script_guess(const struct candidate *candidate)
{
    struct script_guesses guesses = {0};

    if (!text_starts_with(candidate->mime_type, "text/"))
        return guesses;

    struct reading reading = read_lines(candidate->file);
    size_t weights[SCRIPT_LANGUAGES];

    for (size_t i = 0; i < SCRIPT_LANGUAGES; i++)
        guesses.has_commands |= reading.telling[i] > 0;
    for (size_t i = 0; i < SCRIPT_LANGUAGES; i++)
        weights[i] = weigh(i, &reading, candidate, guesses.has_commands);
    for (;;) {
        size_t best = 0;

        for (size_t i = 1; i < SCRIPT_LANGUAGES; i++)
            best = weights[i] > weights[best] ? i : best;
        if (!weights[best])
            break;
        if (!guesses.count)
            guesses.promise = promise_of(best, &reading, candidate);
        guesses.interpreters[guesses.count++] = languages[best].interpreter;
        weights[best] = 0;
    }
    /* libmagic takes a script for the page or the C source that it writes. */
    if (!is_our_type(candidate->mime_type) && !guesses.promise)
        guesses.count = 0;
    return guesses;
}
