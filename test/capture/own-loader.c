/* Plays a loader with clInitLayerWithProperties, for calls that no installed driver or Python offers. OpenGL sharing
 * and cloning are planted: a plain buffer stands for the shared one, and the clone is set up below the layer. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static cl_program program;
static cl_mem shared;

static cl_mem planted_gl_buffer(cl_context context, cl_mem_flags flags, cl_GLuint name, int *status) {
    return shared = clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, sizeof name, &name, status);
}

static cl_kernel planted_clone(cl_kernel original, cl_int *status) {
    cl_kernel clone = original ? clCreateKernel(program, "add", status) : NULL;
    clSetKernelArg(clone, 0, sizeof shared, &shared);
    return clone;
}

int main(void) {
    void *library = dlopen(getenv("OPENCL_LAYERS"), RTLD_NOW);
    unsetenv("OPENCL_LAYERS");
    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);

    static cl_icd_dispatch below;
    memcpy(&below, *(void **)platform, offsetof(cl_icd_dispatch, clCloneKernel));
    below.clCreateFromGLBuffer = planted_gl_buffer;
    below.clCloneKernel = planted_clone;
    const cl_icd_dispatch *layer;
    cl_uint count;
    cl_int (*init)(cl_uint, void *, cl_uint *, void *, void *) = dlsym(library, "clInitLayerWithProperties");
    if (init(sizeof below / sizeof(void *), &below, &count, &layer, NULL)) return 1;

    const char *parts[] = {"kernel void add(global int *a, int n) IGNORED", "{ *a += n; }"};
    const size_t lengths[] = {strlen(parts[0]) - strlen("IGNORED"), 0};
    program = layer->clCreateProgramWithSource(context, 2, parts, lengths, NULL);
    layer->clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    cl_kernel original;
    layer->clCreateKernelsInProgram(program, 1, &original, NULL);
    cl_mem buffer = layer->clCreateFromGLBuffer(context, CL_MEM_READ_WRITE, 40, NULL);
    layer->clRetainMemObject(buffer);
    layer->clReleaseMemObject(buffer);
    layer->clSetKernelArg(original, 0, sizeof buffer, &buffer);
    cl_kernel clone = layer->clCloneKernel(original, NULL);
    layer->clSetKernelArg(clone, 1, sizeof(int), &(int){2});
    layer->clSetKernelArg(original, 1, sizeof(int), &(int){-1});
    return layer->clEnqueueTask(queue, clone, 0, NULL, NULL) || clFinish(queue);
}
