#include "reports/model/programs.h"

#include <string.h>

#include "common/text.h"
#include "common/windows.h"

char *programs_command_line(json_object *process)
{
    json_object *argv = json_member(process, "argv");
    struct buffer line = {0};

    if (json_member(process, "command_line"))
        return xstrdup(json_text(process, "command_line"));

    for (size_t i = 0; i < json_count(argv); i++)
        buffer_printf(&line, "%s%s", i ? " " : "", json_as_text(json_at(argv, i)));
    return buffer_release(&line);
}

char *programs_invoked(json_object *process)
{
    return path_tidy(json_text(process, "cwd"), json_text(process, "invoked"));
}

bool programs_is_interpreter(json_object *process)
{
    return text_fits_any(basename(json_text(process, "exe")),
                         "sh dash bash zsh ksh python* perl perl5* php* ruby* node");
}

/* The script's name; "" if the program is on standard input; NULL if it is an argument, or a module's name.
 */
static const char *operand_of(json_object *process)
{
    json_object *argv = json_member(process, "argv");
    bool is_shell = text_ends_with(json_text(process, "exe"), "sh");

    for (size_t i = 1; i < json_count(argv); i++) {
        const char *word = json_as_text(json_at(argv, i));

        if (*word != '-')
            return word;
        if (!word[1] || (is_shell && word[1] != '-' && strchr(word, 's')))
            return "";
        if (word[1] != '-' && strchr(is_shell ? "c" : "cemrE", word[strlen(word) - 1]))
            return NULL;
    }
    return "";
}

/* rundll32 takes the function's name after a comma. */
static char *file_for_windows(json_object *process)
{
    json_object *argv = json_member(process, "argv");
    bool is_host = text_fits_any(
        path_name(json_text(process, "exe")),
        "cmd.exe cscript.exe wscript.exe mshta.exe powershell.exe rundll32.exe regsvr32.exe msiexec.exe");

    for (size_t i = 1; is_host && i < json_count(argv); i++) {
        const char *word = json_as_text(json_at(argv, i)),
                   *folder = path_is_windows(word) ? "" : json_text(process, "cwd");

        if (text_fits_any(word, "*.bat *.cmd *.vbs *.js *.hta *.ps1 *.msi *.dll *.dll,*"))
            return xasprintf("%s%s%.*s", folder, *folder && !text_ends_with(folder, "\\") ? "\\" : "",
                             (int)strcspn(word, ","), word);
        if (!strchr("/-", *word))
            break;
    }
    return xstrdup(json_text(process, "exe"));
}

char *programs_file(json_object *process)
{
    if (path_is_windows(json_text(process, "exe")))
        return file_for_windows(process);

    const char *operand = programs_is_interpreter(process) ? operand_of(process) : NULL;

    if (json_flag(process, "script"))
        return programs_invoked(process);
    return operand && *operand ? path_tidy(json_text(process, "cwd"), operand)
                               : xstrdup(json_text(process, "exe"));
}

const char *programs_input(json_object *process)
{
    return json_flag(process, "input_socket") ? "socket" : json_flag(process, "input_pipe") ? "pipe" : "";
}

bool programs_is_piped_code(json_object *process)
{
    const char *operand = programs_is_interpreter(process) ? operand_of(process) : NULL;

    return json_flag(process, "input_pipe") && operand && !*operand;
}

const char *programs_download_of(json_object *file)
{
    json_object *transfers = json_member(file, "transfers");

    for (size_t i = 0; i < json_count(transfers); i++)
        if (json_text_is(json_at(transfers, i), "direction", "download"))
            return json_text(json_at(transfers, i), "url");
    return NULL;
}

bool programs_is_submitted(const char *path)
{
    return text_starts_with(path, "/tmp/") || text_starts_with(path, WINDOWS_JOB_FOLDER_AS_SEEN);
}
