// A git.exe for Wine that runs Linux's git, with no standard input.
//
// A Windows program can start a Linux program, but can neither wait for it nor share a pipe with it. So this one writes
// the call as a shell script, and reads the output and the exit status from files.

#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <wchar.h>
#include <windows.h>

enum { FAULT = 128, POLL_MS = 2, DEADLINE_MS = 300000 };

static char stem[64];

static char *scratch_file(const char *ending) {
    static char path[96];
    snprintf(path, sizeof path, "Z:%s.%s", stem, ending);
    return path;
}

// Writes one quoted word in UTF-8. Drive Z is Linux's root, so a path on it only loses its drive and its backslashes.
static void put_word(FILE *script, const wchar_t *word) {
    if (wcsncmp(word, L"\\\\?\\", 4) == 0) word += 4;
    BOOL is_path = _wcsnicmp(word, L"Z:\\", 3) == 0 || _wcsnicmp(word, L"Z:/", 3) == 0;
    // Windows limits a word to 32,767 units, and each takes at most three bytes.
    static char text[3 * 32768];
    WideCharToMultiByte(CP_UTF8, 0, word + (is_path ? 2 : 0), -1, text, sizeof text, NULL, NULL);
    fputc('\'', script);
    for (const char *next = text; *next; next++) {
        if (*next == '\'') fputs("'\\''", script);
        else fputc(is_path && *next == '\\' ? '/' : *next, script);
    }
    fputc('\'', script);
}

static void put_environment(FILE *script, wchar_t **entries) {
    for (; *entries; entries++) {
        const wchar_t *entry = *entries;
        if (wcsncmp(entry, L"GIT_", 4) && wcsncmp(entry, L"XDG_", 4) && wcsncmp(entry, L"HOME=", 5)) continue;
        const wchar_t *value = wcschr(entry, L'=') + 1;
        fprintf(script, " %.*ls", (int)(value - entry), entry);
        put_word(script, value);
    }
}

static void relay(const char *ending, FILE *stream) {
    FILE *file = fopen(scratch_file(ending), "rb");
    if (!file) return;
    _setmode(_fileno(stream), _O_BINARY);
    char block[65536];
    for (size_t size; (size = fread(block, 1, sizeof block, file)) > 0;) fwrite(block, 1, size, stream);
    fclose(file);
    remove(scratch_file(ending));
}

static int fail(const char *message) {
    fprintf(stderr, "git.exe: %s\n", message);
    return FAULT;
}

int wmain(int count, wchar_t **arguments, wchar_t **environment) {
    snprintf(stem, sizeof stem, "/tmp/wine-git-%lx-%llx", GetCurrentProcessId(), GetTickCount64());
    FILE *script = fopen(scratch_file("sh"), "wb");
    if (!script) return fail("cannot write to /tmp");
    fputs("{ cd ", script);
    put_word(script, _wgetcwd(NULL, 0));
    fputs(" && /usr/bin/env -i PATH=/usr/bin:/bin", script);
    put_environment(script, environment);
    fputs(" git", script);
    for (int index = 1; index < count; index++) {
        fputc(' ', script);
        put_word(script, arguments[index]);
    }
    // The status is renamed into place, so that it is never read half written.
    fprintf(script, "; } </dev/null >%s.out 2>%s.err\n", stem, stem);
    fprintf(script, "echo $? >%s.new; /bin/mv %s.new %s.status\n", stem, stem, stem);
    fclose(script);

    char command[96];
    snprintf(command, sizeof command, "sh %s.sh", stem);
    STARTUPINFOA startup = {.cb = sizeof startup};
    PROCESS_INFORMATION process;
    if (!CreateProcessA("Z:\\bin\\sh", command, NULL, NULL, FALSE, 0, NULL, NULL, &startup, &process)) {
        return fail("cannot start /bin/sh");
    }

    FILE *file;
    for (int waited = 0; !(file = fopen(scratch_file("status"), "r")); waited += POLL_MS) {
        if (waited > DEADLINE_MS) return fail("git did not end");
        Sleep(POLL_MS);
    }
    int status;
    if (fscanf(file, "%d", &status) != 1) status = FAULT;
    fclose(file);
    remove(scratch_file("status"));
    remove(scratch_file("sh"));
    relay("out", stdout);
    relay("err", stderr);
    return status;
}
