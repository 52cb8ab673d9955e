/* An Excel add-in, or with CONTROL_PANEL an item of the Control Panel. It leaves a file when it is called. */
#include "marker.h"

#ifdef CONTROL_PANEL
#define ENTRY CPlApplet
#else
#define ENTRY xlAutoOpen
#endif

__declspec(dllexport) int Another(void);
__declspec(dllexport) int ENTRY(void);

int Another(void)
{
    return 0;
}

int ENTRY(void)
{
    exit_unless_in_test_guest();
    write_text("C:\\users\\Public\\called.txt", "1");
    return 0;
}
