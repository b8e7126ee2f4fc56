/* An OpenCL layer that plants an old version on a driver: PLANT_VERSION, such as 1.1. Like a driver of that time, it
 * aborts at a call or a query that came later. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SUB_GROUP_SIZE 24

static const cl_icd_dispatch *next;
static cl_icd_dispatch hooks;
static const char *version;

static int is_before(const char *other) {
    return strcmp(version, other) < 0;
}

static cl_int answer(const void *data, size_t bytes, void *value, size_t *size) {
    if (value) memcpy(value, data, bytes);
    if (size) *size = bytes;
    return CL_SUCCESS;
}

static cl_int device_info(cl_device_id device, cl_device_info query, size_t capacity, void *value, size_t *size) {
    cl_device_info first_unknown = is_before("1.1")   ? CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF
                                   : is_before("1.2") ? CL_DEVICE_LINKER_AVAILABLE
                                   : is_before("2.0") ? CL_DEVICE_IMAGE_PITCH_ALIGNMENT
                                                      : CL_DEVICE_IL_VERSION;
    char text[32];
    if (query >= first_unknown) abort();
    if (query == CL_DEVICE_VERSION) snprintf(text, sizeof text, "OpenCL %s planted", version);
    else if (query == CL_DEVICE_OPENCL_C_VERSION) snprintf(text, sizeof text, "OpenCL C %s planted", version);
    else if (query == CL_DEVICE_EXTENSIONS) strcpy(text, is_before("2.0") ? "" : "cl_khr_subgroups");
    else return next->clGetDeviceInfo(device, query, capacity, value, size);
    return answer(text, strlen(text) + 1, value, size);
}

static cl_int sub_group_info(cl_kernel kernel, cl_device_id device, cl_uint query, size_t input_size,
                             const void *input, size_t capacity, void *value, size_t *size) {
    return answer(&(size_t){SUB_GROUP_SIZE}, sizeof(size_t), value, size);
}

static void *extension(cl_platform_id platform, const char *name) {
    return strcmp(name, "clGetKernelSubGroupInfoKHR") == 0 ? (void *)sub_group_info : NULL;
}

cl_int clGetLayerInfo(cl_layer_info query, size_t capacity, void *value, size_t *size) {
    if (query != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
    return answer(&(cl_layer_api_version){CL_LAYER_API_VERSION_100}, sizeof(cl_layer_api_version), value, size);
}

cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *table, cl_uint *own_count, const cl_icd_dispatch **own) {
    void *absent = (void *)abort;
    next = table;
    version = getenv("PLANT_VERSION");
    hooks.clGetDeviceInfo = device_info;
    hooks.clGetKernelSubGroupInfo = absent;
    hooks.clGetExtensionFunctionAddressForPlatform = is_before("1.2") ? absent : (void *)extension;
    if (is_before("2.0")) hooks.clSVMAlloc = absent;
    if (is_before("1.2")) hooks.clCreateImage = absent;
    if (is_before("1.1")) hooks.clCreateSubBuffer = absent;
    *own_count = count < sizeof hooks / sizeof(void *) ? count : sizeof hooks / sizeof(void *);
    *own = &hooks;
    return CL_SUCCESS;
}
