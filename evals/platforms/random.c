// bcryptprimitives.dll, which Wine 8 lacks. Rust's standard library takes its random numbers from it.

#include <windows.h>

#include <bcrypt.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *next, SIZE_T left) {
    while (left > 0) {
        ULONG count = left > MAXLONG ? MAXLONG : (ULONG)left;
        if (BCryptGenRandom(NULL, next, count, BCRYPT_USE_SYSTEM_PREFERRED_RNG) != 0) return FALSE;
        next += count;
        left -= count;
    }
    return TRUE;
}
