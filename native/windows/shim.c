/* Stands in front of OpenCL.dll by changing the import tables in the process's memory. A DLL of the same name would have
 * to lie in the application's folder, since Windows searches that and its own before any that we could name. */
#include "../shim/shim.h"

#include <string.h>
#include <windows.h>

#include <psapi.h>

#include "children.h"

enum { MOST_MODULES = 4096, DLL_LOADED = 1 };

/* The start of LDR_DLL_LOADED_NOTIFICATION_DATA, which is in no header. */
struct notification {
    ULONG flags;
    const void *path, *name;
    HMODULE module;
};
typedef void(CALLBACK *notification_callback)(ULONG reason, const struct notification *, void *context);
typedef LONG(NTAPI *register_notification)(ULONG flags, notification_callback, void *context, void **cookie);

/* Their imports lead to the system's own functions, which ours call. */
static HMODULE layer, kernel32, kernelbase;

/* It stays loaded, since the layer keeps its functions. */
static HMODULE loader(void) {
    static HMODULE found;
    if (!found) GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN, L"OpenCL.dll", &found);
    return found;
}

any_function loader_function(const char *name) {
    return (any_function)GetProcAddress(loader(), name);
}

static BOOL CALLBACK on_first_call(INIT_ONCE *once, void *parameter, void **context) {
    (void)once, (void)parameter, (void)context;
    start_shim();
    return TRUE;
}

void start_shim_once(void) {
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
    InitOnceExecuteOnce(&once, on_first_call, NULL, NULL);
}

static any_function WINAPI get_proc_address(HMODULE module, const char *name) {
    any_function found = (any_function)GetProcAddress(module, name);
    any_function own = found && !IS_INTRESOURCE(name) ? shim_function(name) : NULL;
    return own && module == loader() ? own : found;
}

static any_function replacement_for(const char *library, const char *name) {
    if (_stricmp(library, "OpenCL.dll") == 0) return shim_function(name);
    if (strcmp(name, "GetProcAddress") == 0) return (any_function)get_proc_address;
    if (strcmp(name, "CreateProcessW") == 0) return (any_function)create_process_w;
    if (strcmp(name, "CreateProcessA") == 0) return (any_function)create_process_a;
    return NULL;
}

/* The table may share its page with code that is running. */
static void overwrite(any_function *entry, any_function function) {
    DWORD protection;
    if (!VirtualProtect(entry, sizeof *entry, PAGE_EXECUTE_READWRITE, &protection)) return;
    *entry = function;
    VirtualProtect(entry, sizeof *entry, protection, &protection);
}

static void redirect_imports(HMODULE module) {
    char *base = (char *)module;
    const IMAGE_NT_HEADERS *headers = (void *)(base + ((IMAGE_DOS_HEADER *)base)->e_lfanew);
    /* A .NET assembly has 32-bit headers in any process. */
    if (headers->OptionalHeader.Magic != IMAGE_NT_OPTIONAL_HDR64_MAGIC) return;
    DWORD table = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
    if (!table || module == layer || module == kernel32 || module == kernelbase) return;
    for (const IMAGE_IMPORT_DESCRIPTOR *library = (void *)(base + table); library->Name; library++) {
        const ULONG_PTR *names = (void *)(base + library->OriginalFirstThunk);
        any_function *entries = (void *)(base + library->FirstThunk);
        for (size_t index = 0; library->OriginalFirstThunk && names[index]; index++) {
            if (IMAGE_SNAP_BY_ORDINAL(names[index])) continue;
            const IMAGE_IMPORT_BY_NAME *import = (void *)(base + names[index]);
            any_function replacement = replacement_for(base + library->Name, (const char *)import->Name);
            if (replacement) overwrite(&entries[index], replacement);
        }
    }
}

static void CALLBACK on_notification(ULONG reason, const struct notification *notification, void *context) {
    (void)context;
    if (reason == DLL_LOADED) redirect_imports(notification->module);
}

static void redirect_all_modules(void) {
    static HMODULE modules[MOST_MODULES];
    any_function subscribe = (any_function)GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "LdrRegisterDllNotification");
    void *cookie;
    if (subscribe) ((register_notification)subscribe)(0, on_notification, NULL, &cookie);
    DWORD size = 0;
    K32EnumProcessModules(GetCurrentProcess(), modules, sizeof modules, &size);
    for (size_t index = 0; index < size / sizeof *modules && index < MOST_MODULES; index++) {
        redirect_imports(modules[index]);
    }
}

BOOL WINAPI DllMain(HINSTANCE module, DWORD reason, void *reserved) {
    (void)reserved;
    if (reason != DLL_PROCESS_ATTACH || !GetEnvironmentVariableW(L"CLSHRINK_SHIM", NULL, 0)) return TRUE;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, (void *)module, &layer);
    kernel32 = GetModuleHandleW(L"kernel32.dll");
    kernelbase = GetModuleHandleW(L"kernelbase.dll");
    load_in_children(layer);
    redirect_all_modules();
    return TRUE;
}
