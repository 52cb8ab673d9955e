/* Is linked against a library that no guest has. */
int main(void)
{
    return 0;
}
