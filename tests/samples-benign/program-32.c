/* A 32-bit program that needs no library. It exits with status 32. */
void _start(void)
{
    __asm__ volatile("int $0x80" : : "a"(1), "b"(32));
}
