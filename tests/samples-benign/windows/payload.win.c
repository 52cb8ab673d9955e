/* What the chains end with. It leaves a file to show that it ran. */
#include "marker.h"

int main(void)
{
    exit_unless_in_test_guest();
    write_text("C:\\users\\Public\\payload-ran.txt", "ran");
    return 42;
}
