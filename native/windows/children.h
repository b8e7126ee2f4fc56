#ifndef CLSHRINK_CHILDREN_H
#define CLSHRINK_CHILDREN_H

#include <windows.h>

#define PROCESS_PARAMETERS(character, startup_info) \
    const character *program, character *line, SECURITY_ATTRIBUTES *for_process, SECURITY_ATTRIBUTES *for_thread, \
        BOOL inherits, DWORD flags, void *environment, const character *folder, startup_info *startup, \
        PROCESS_INFORMATION *child

void load_in_children(HMODULE library);
/* Like CreateProcess, but the child loads that library before its own code runs. */
BOOL WINAPI create_process_w(PROCESS_PARAMETERS(WCHAR, STARTUPINFOW));
BOOL WINAPI create_process_a(PROCESS_PARAMETERS(char, STARTUPINFOA));

#endif
