/* Each export leaves a file with its name. */
#include "marker.h"

__declspec(dllexport) void First(void);
__declspec(dllexport) void Second(void);

void First(void)
{
    exit_unless_in_test_guest();
    write_text("first.txt", "1");
}

void Second(void)
{
    exit_unless_in_test_guest();
    write_text("second.txt", "2");
}
