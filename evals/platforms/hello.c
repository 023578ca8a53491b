// Shows that a platform's tools work. On Windows it also tries what Wine was given for the tests.

#include <stdio.h>

#ifdef _WIN32
#include <windows.h>

static BOOL has_random_numbers(void) {
    BOOL (WINAPI *fill)(BYTE *, SIZE_T) = (void *)GetProcAddress(LoadLibraryA("bcryptprimitives.dll"), "ProcessPrng");
    unsigned long long number = 0;
    return fill && fill((BYTE *)&number, sizeof number) && number != 0;
}

static BOOL has_git(void) {
    char line[64];
    FILE *output = _popen("git -C %TEMP% -c \"a.b=it's a b\" config a.b", "r");
    return output && fgets(line, sizeof line, output) && strcmp(line, "it's a b\n") == 0 && _pclose(output) == 0 &&
           system("git config no.such") == 1;
}
#endif

int main(void) {
#ifdef _WIN32
    if (!has_random_numbers()) return puts("bcryptprimitives.dll does not work"), 1;
    if (!has_git()) return puts("git.exe does not work"), 1;
#endif
    return puts("hello") < 0;
}
