/* What Wine does for any program, and Windows would not do or not show. */
#include "common/text.h"
#include "common/windows.h"
#include "reports/views/view.h"

#include <string.h>

bool wine_is_helper(const char *program, const char *command)
{
    (void)command;
    return text_fits(program, "C:\\windows\\*\\conhost.exe");
}

bool wine_is_noise(json_object *event)
{
    (void)event;
    return false;
}
