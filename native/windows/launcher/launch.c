/* Runs the command line that follows its own one-word name, and exits with that program's code. */
#include <stdio.h>
#include <windows.h>

enum { CANNOT_RUN = 126 };

/* The application gets the console's Ctrl-C too, and decides. */
static BOOL WINAPI stay_alive(DWORD event) {
    (void)event;
    return TRUE;
}

static void limit(HANDLE job, DWORD flags) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags = flags};
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
}

static int fail(const char *what) {
    fprintf(stderr, "clshrink: cannot %s: Windows error %lu\n", what, GetLastError());
    return CANNOT_RUN;
}

int main(void) {
    static WCHAR shim[UNICODE_STRING_MAX_CHARS];
    /* It takes over CreateProcessW, here as in any process. */
    if (GetEnvironmentVariableW(L"CLSHRINK_SHIM", shim, ARRAYSIZE(shim)) && !LoadLibraryW(shim)) {
        return fail("load the layer");
    }
    SetConsoleCtrlHandler(stay_alive, TRUE);

    /* Killing this process kills the application and all that it has started. */
    HANDLE job = CreateJobObjectW(NULL, NULL);
    limit(job, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_BREAKAWAY_OK);
    AssignProcessToJobObject(job, GetCurrentProcess());

    STARTUPINFOW startup;
    PROCESS_INFORMATION child;
    GetStartupInfoW(&startup);
    WCHAR *line = wcschr(GetCommandLineW(), L' ');
    if (!line || !CreateProcessW(NULL, line + 1, NULL, NULL, TRUE, 0, NULL, NULL, &startup, &child)) {
        return fail("start the program");
    }
    DWORD code = CANNOT_RUN;
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &code);
    /* What the application leaves running runs on. */
    limit(job, JOB_OBJECT_LIMIT_BREAKAWAY_OK);
    return (int)code;
}
