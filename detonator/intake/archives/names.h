/* Archives from Windows have their names in the code page of whoever made them, and do not say which. */
#pragma once

/* The name in UTF-8, as a new string. One that is no UTF-8 is read as Shift-JIS, GBK or else CP437. */
char *name_make_legible(const char *name);
