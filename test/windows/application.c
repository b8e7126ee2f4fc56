/* Finds OpenCL at run time, as engines do, and prints its arguments. With "wait", it only waits. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <string.h>
#include <windows.h>

#define CL(name) ((__typeof__(&cl##name))(void *)GetProcAddress(LoadLibraryA("OpenCL.dll"), "cl" #name))

int main(int argc, char **argv) {
    if (strcmp(argv[1], "wait") == 0) Sleep(INFINITE);
    for (int index = 1; index < argc; index++) printf("[%s]", argv[index]);
    cl_platform_id platform;
    cl_device_id device;
    CL(GetPlatformIDs)(1, &platform, NULL);
    CL(GetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = CL(CreateContext)(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = CL(CreateCommandQueue)(context, device, 0, NULL);
    const char *source = "#include <two.h>\nkernel void twice(global int *value) { *value *= TWO; }";
    cl_program program = CL(CreateProgramWithSource)(context, 1, &source, NULL, NULL);
    CL(BuildProgram)(program, 0, NULL, "-I .", NULL, NULL);
    cl_kernel kernel = CL(CreateKernel)(program, "twice", NULL);
    cl_mem buffer = CL(CreateBuffer)(context, CL_MEM_COPY_HOST_PTR, sizeof(int), &(int){21}, NULL);
    CL(SetKernelArg)(kernel, 0, sizeof buffer, &buffer);
    CL(EnqueueTask)(queue, kernel, 0, NULL, NULL);
    CL(Finish)(queue);
    return 7;
}
