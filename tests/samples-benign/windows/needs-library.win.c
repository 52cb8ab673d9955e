/* Imports from a library that no guest has. */
__declspec(dllimport) void First(void);

int main(void)
{
    First();
    return 0;
}
