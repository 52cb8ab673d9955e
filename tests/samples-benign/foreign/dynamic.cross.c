/* Prints a word through the C library. With STAND_IN, it is instead the library to link that against. */
int puts(const char *text);
void exit(int status);

#ifdef STAND_IN
int puts(const char *text)
{
    return !text;
}

void exit(int status)
{
    (void)status;
    __builtin_trap();
}
#else
void enter(void);

void enter(void)
{
    puts("dynamic");
    exit(0);
}
#endif
