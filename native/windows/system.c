/* What the layer needs from Windows. All text goes to clshrink as UTF-8. */
#include "../layer.h"

#include <stdlib.h>
#include <wchar.h>
#include <windows.h>

enum { LONGEST_TRANSFER = 1 << 20 };

static WCHAR pipe_name[MAX_PATH];
static SRWLOCK lock = SRWLOCK_INIT;

/* Read once, since the application may change its environment later. */
__attribute__((constructor)) static void read_address(void) {
    GetEnvironmentVariableW(L"CLSHRINK_CAPTURE", pipe_name, MAX_PATH);
}

void prepare_for_children(void) {}

void lock_registry(void) {
    AcquireSRWLockExclusive(&lock);
}

void unlock_registry(void) {
    ReleaseSRWLockExclusive(&lock);
}

connection open_connection(void) {
    for (;;) {
        HANDLE pipe = CreateFileW(pipe_name, GENERIC_READ | GENERIC_WRITE, 0, NULL, OPEN_EXISTING, 0, NULL);
        if (pipe != INVALID_HANDLE_VALUE) return (connection)pipe;
        if (GetLastError() != ERROR_PIPE_BUSY) return NO_CONNECTION;
        WaitNamedPipeW(pipe_name, 100);
    }
}

void close_connection(connection link) {
    CloseHandle((HANDLE)link);
}

static DWORD part_of(size_t size) {
    return size < LONGEST_TRANSFER ? (DWORD)size : LONGEST_TRANSFER;
}

size_t send_some(connection link, const void *bytes, size_t size) {
    DWORD sent;
    return WriteFile((HANDLE)link, bytes, part_of(size), &sent, NULL) ? sent : 0;
}

size_t receive_some(connection link, void *bytes, size_t size) {
    DWORD received;
    return ReadFile((HANDLE)link, bytes, part_of(size), &received, NULL) ? received : 0;
}

static void put_wide_text(struct message *message, const WCHAR *wide) {
    int size = wide ? WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL) : 0;
    char *text = calloc(size + 1, 1);
    if (text && wide) WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, size, NULL, NULL);
    put_text(message, text);
    free(text);
}

void put_process_id(struct message *message) {
    put_number(message, GetCurrentProcessId());
}

void put_environment(struct message *message) {
    WCHAR *all = GetEnvironmentStringsW();
    for (WCHAR *variable = all; variable && *variable; variable += wcslen(variable) + 1) {
        put_wide_text(message, variable);
    }
    FreeEnvironmentStringsW(all);
}

void put_working_folder(struct message *message) {
    WCHAR *folder = _wgetcwd(NULL, 0);
    put_wide_text(message, folder);
    free(folder);
}

/* A program that has its paths from `main` has them in the system's code page. */
void put_options(struct message *message, const char *options) {
    if (!options) options = "";
    UINT page = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, options, -1, NULL, 0) ? CP_UTF8 : CP_ACP;
    int length = MultiByteToWideChar(page, 0, options, -1, NULL, 0);
    WCHAR *wide = calloc(length + 1, sizeof *wide);
    if (wide) MultiByteToWideChar(page, 0, options, -1, wide, length);
    put_wide_text(message, wide);
    free(wide);
}
