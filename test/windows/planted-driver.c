/* Stands for OpenCL.dll in CLSHRINK_OPENCL. An optimized kernel whose source has one of these numbers gets a planted fault. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

enum { NONE, ACCESS_VIOLATION = 9001, HANG, EXIT, KILLED_ONCE, GPU_RESET, PRINT };
enum { CL_OUT_OF_RESOURCES = -5, CL_DEVICE_TYPE = 0x1000, CL_DEVICE_TYPE_GPU = 4 };

static int planted;

#define REAL(name) ((__typeof__(&name))(void *)GetProcAddress(LoadLibraryA("OpenCL.dll"), #name))

int clGetDeviceInfo(void *device, unsigned query, size_t capacity, void *value, size_t *size) {
    int status = REAL(clGetDeviceInfo)(device, query, capacity, value, size);
    if (query == CL_DEVICE_TYPE && value && getenv("PLANTED_GPU")) *(long long *)value = CL_DEVICE_TYPE_GPU;
    return status;
}

void *clCreateProgramWithSource(void *context, unsigned count, const char **texts, size_t *lengths, int *status) {
    const char *number = strstr(texts[0], "900");
    planted = number ? atoi(number) : NONE;
    return REAL(clCreateProgramWithSource)(context, count, texts, lengths, status);
}

int clBuildProgram(void *program, unsigned count, void *devices, const char *options, void *callback, void *data) {
    if (strstr(options, "-cl-opt-disable")) planted = NONE;
    return REAL(clBuildProgram)(program, count, devices, options, callback, data);
}

static void hang_with_child(void) {
    char *line = getenv("PLANTED_CHILD");
    STARTUPINFOA startup = {.cb = sizeof startup};
    PROCESS_INFORMATION child;
    if (CreateProcessA(NULL, line, NULL, NULL, FALSE, DETACHED_PROCESS, NULL, NULL, &startup, &child)) Sleep(INFINITE);
}

int clFinish(void *queue) {
    if (planted == ACCESS_VIOLATION) *(volatile int *)queue = *(volatile int *)(size_t)planted;
    if (planted == HANG) hang_with_child();
    if (planted == EXIT) exit(1);
    if (planted == KILLED_ONCE && CreateDirectoryA(getenv("PLANTED_MARK"), NULL)) TerminateProcess(GetCurrentProcess(), 1);
    if (planted == GPU_RESET) return Sleep(2100), CL_OUT_OF_RESOURCES;
    if (planted == PRINT) puts("printed");
    return REAL(clFinish)(queue);
}
