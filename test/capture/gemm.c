/* One matrix product through CLBlast. Prints the result as hex. */
#define CL_TARGET_OPENCL_VERSION 120
#include <clblast_c.h>
#include <stdio.h>

enum { N = 8 };

int main(void) {
    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    float data[N * N];
    cl_mem matrices[3];
    for (int m = 0; m < 3; m++) {
        for (int i = 0; i < N * N; i++) data[i] = (float)((i + m) % 7) / 4;
        matrices[m] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof data, data, NULL);
    }
    if (CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, N, N, N, 1.5f, matrices[0], 0, N,
                     matrices[1], 0, N, 0.5f, matrices[2], 0, N, &queue, NULL)) {
        return 1;
    }
    clEnqueueReadBuffer(queue, matrices[2], CL_TRUE, 0, sizeof data, data, 0, NULL, NULL);
    for (size_t i = 0; i < sizeof data; i++) printf("%02x", ((unsigned char *)data)[i]);
    return 0;
}
