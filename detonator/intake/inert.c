#include "detonator/intake/inert.h"

#include <string.h>

#include "common/parsing/pattern.h"
#include "common/text.h"
#include "detonator/intake/recognition.h"
#include "detonator/intake/scripts.h"

#define MEDIA_TYPES                                                                                          \
    "image/png image/jpeg image/gif image/bmp image/x-ms-bmp image/webp image/tiff image/avif image/heic "   \
    "image/vnd.microsoft.icon image/x-portable-* audio/mpeg audio/x-wav audio/flac audio/ogg audio/basic "   \
    "audio/x-m4a video/mp4 video/webm video/x-matroska video/ogg font/* application/vnd.ms-opentype "        \
    "application/x-gettext-translation application/pgp-signature application/pgp-keys"
#define TEXT_TYPES "text/plain text/csv text/troff text/x-diff text/x-po application/csv application/*json"

/* What opens a text is chosen by its name, so an unknown suffix may be some program's language. */
#define DATA_NAMES                                                                                           \
    "*.csv *.tsv *.json *.jsonl *.yaml *.yml *.toml *.ini *.cfg *.conf *.config *.cnf *.properties *.dat "   \
    "*.data *.list *.lst *.asc *.sig *.pem *.crt *.pub *.key *.md5 *.sha* *.sum *.lock *.css *.po *.diff "   \
    "*.patch *.1 *.5 *.7 *.8 README* LICEN* COPYING* .git*"
#define BUILD_NAMES "package.json composer.json tasks.json desktop.ini *Makefile Dockerfile Rakefile Gemfile"
#define PROGRAM_MARKS "\\x7fELF[\\x01\\x02][\\x01\\x02]\\x01|This program (?:cannot|must) be run"

/* Each is long enough not to turn up by chance in a photograph. */
static bool hides_another_file(struct cursor file)
{
    return pattern_is_in(
        "PK\\x05\\x06\\0\\0\\0\\0|PK\\x03\\x04[\\x0a\\x14\\x2d]\\0|Rar!\\x1a\\x07|7z\\xbc\\xaf\\x27\\x1c|"
        "\\xfd7zXZ\\0|\\x1f\\x8b\\x08[\\0\\x08]\\C{4}[\\0\\x02\\x04]\\x03|ustar(?:\\x0000|  "
        "\\0)|" PROGRAM_MARKS "|<\\?php\\s|<script[ >]",
        file, NULL);
}

static bool hides_a_script(struct cursor file)
{
    return pattern_is_in("#! ?/(?:usr/)?bin/|(?:curl|wget) [ -~]{0,80}://", file, NULL);
}

bool inert_hides_program(struct cursor bytes)
{
    return pattern_is_in(PROGRAM_MARKS, bytes, NULL);
}

bool inert_hides_anything(struct cursor bytes)
{
    return hides_another_file(bytes) || hides_a_script(bytes);
}

bool inert_has_active_markup(struct cursor text)
{
    return pattern_is_in("(?i)<(?:script|form|iframe|object|embed|svg|hta:|\\?php)|javascript:|"
                         "[\\s\"'/]on(?:load|error|click|focus|mouse\\w{1,9})\\s{0,9}=|http-equiv=.?refresh",
                         text, NULL);
}

bool inert_is_mac_metadata(struct cursor file)
{
    bool is_apple_double = cursor_little(file, 0, 4) == 0x07160500;

    return is_apple_double ||
           (cursor_little(file, 0, 4) == 0x01000000 && cursor_starts_with(cursor_from(file, 4), "Bud1"));
}

/* A spreadsheet starts the program in a cell such as "=cmd|...". */
static bool is_inert_text(const struct candidate *candidate)
{
    const char *name = candidate->name;
    struct candidate plain = {.file = candidate->file, .mime_type = "text/plain", .name = name};

    if (memchr(plain.file.data, '\0', plain.file.left) ||
        pattern_is_in("(?m)^begin(?:-base64)? [0-7]{3,4} |(?:^|[,;\\t])\"?[=@+-]\\w{1,20}\\|['\"]|"
                      "^(?i:content-transfer-encoding): |^\\[(?:Desktop Entry|InternetShortcut|Service)]",
                      plain.file, NULL))
        return false;
    if (script_has_prose_name(name))
        return !script_guess(&plain).promise;
    return (!strchr(name, '.') || text_fits_any(name, DATA_NAMES)) && !text_fits_any(name, BUILD_NAMES) &&
           !inert_has_active_markup(plain.file) && !hides_a_script(plain.file) &&
           !script_guess(&plain).has_commands;
}

/* The content must be of a harmless kind. A name can only count against it. */
bool inert_is_known(const struct candidate *candidate)
{
    struct cursor file = candidate->file;

    if (cursor_trim(file).left <= 1)
        return true;
    if (((recognise_program_name(candidate->name) || text_fits_any(candidate->name, "*.ht* *.xht* *.svg")) &&
         !inert_is_mac_metadata(file)) ||
        hides_another_file(file))
        return false;
    if (inert_is_mac_metadata(file) || text_fits_any(candidate->mime_type, MEDIA_TYPES))
        return !hides_a_script(file);
    return text_fits_any(candidate->mime_type, TEXT_TYPES) && is_inert_text(candidate);
}
