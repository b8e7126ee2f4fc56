/* Passes the shim on to each process that the application starts. */
#include "children.h"

static WCHAR path[UNICODE_STRING_MAX_CHARS];

void load_in_children(HMODULE library) {
    GetModuleFileNameW(library, path, ARRAYSIZE(path));
}

/* A new thread runs its queued calls once the program's DLLs are ready. kernel32.dll has one address in all processes. */
static void queue_loading(const PROCESS_INFORMATION *child) {
    BOOL is_32_bit = TRUE;
    if (!IsWow64Process(child->hProcess, &is_32_bit) || is_32_bit) return;
    size_t size = (wcslen(path) + 1) * sizeof *path;
    void *copy = VirtualAllocEx(child->hProcess, NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    if (!copy || !WriteProcessMemory(child->hProcess, copy, path, size, NULL)) return;
    void *load = (void *)GetProcAddress(GetModuleHandleW(L"kernel32.dll"), "LoadLibraryW");
    QueueUserAPC((PAPCFUNC)load, child->hThread, (ULONG_PTR)copy);
}

static BOOL created(BOOL has_succeeded, DWORD flags, const PROCESS_INFORMATION *child) {
    if (!has_succeeded) return FALSE;
    queue_loading(child);
    if (!(flags & CREATE_SUSPENDED)) ResumeThread(child->hThread);
    return TRUE;
}

#define SUSPENDED \
    program, line, for_process, for_thread, inherits, flags | CREATE_SUSPENDED, environment, folder, startup, child

BOOL WINAPI create_process_w(PROCESS_PARAMETERS(WCHAR, STARTUPINFOW)) {
    return created(CreateProcessW(SUSPENDED), flags, child);
}

BOOL WINAPI create_process_a(PROCESS_PARAMETERS(char, STARTUPINFOA)) {
    return created(CreateProcessA(SUSPENDED), flags, child);
}
