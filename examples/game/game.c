/* A small game loop on OpenCL: balls fall into a box. It knows nothing of clshrink.
 *
 *   cc examples/game/game.c -o game -lOpenCL
 *   gcc examples/game/game.c -o game -I %OPENCL_SDK%\include %SystemRoot%\System32\OpenCL.dll   (MinGW)
 *   ./game [FRAMES [PHYSICS_FOLDER]]
 *
 * It runs on PoCL where that is installed, and PoCL 3.1 computes stepBodies wrongly. */
#define CL_TARGET_OPENCL_VERSION 120
#ifdef __APPLE__
#include <OpenCL/opencl.h>
#else
#include <CL/cl.h>
#endif
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CAPACITY = 256, GROUP = 64, BODIES = 250, PLANES = 5, SPHERES = 4, MATERIALS = 2 };

/* As in body.h. */
typedef struct {
    cl_float position[4], orientation[4], linearVelocity[4], angularVelocity[4];
} BodyState;

typedef struct {
    cl_int flags, sleepCounter, material, contactCount;
} BodyInfo;

typedef struct {
    cl_float inertiaScale[4], restitution, friction, linearDamping, angularDamping;
} Material;

static const Material materials[MATERIALS] = {
    {{2.5f, 2.5f, 2.5f, 0}, 0.7f, 0.3f, 0.2f, 0.3f},
    {{1.5f, 2.0f, 2.5f, 0}, 0.3f, 0.8f, 0.1f, 0.2f},
};
static const cl_float planes[PLANES][4] = {{0, 1, 0, 0}, {1, 0, 0, 4}, {-1, 0, 0, 4}, {0, 0, 1, 4}, {0, 0, -1, 4}};
static const cl_float spheres[SPHERES][4] = {{2, 0, 2, 0.8f}, {-2, 0, 2, 0.6f}, {2, 0, -2, 1}, {-1, 0, -1, 0.7f}};

static const char *const WIND_SOURCE =
    "kernel void applyWind(global float4 *states, float4 gust, int bodyCount) {\n"
    "    int id = get_global_id(0);\n"
    "    if (id < bodyCount && states[4 * id].y > 1.0f)\n"
    "        states[4 * id + 2] += gust;\n"
    "}\n";

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static void check(cl_int status, const char *what) {
    if (status == CL_SUCCESS) return;
    fprintf(stderr, "game: OpenCL error %d while %s\n", status, what);
    exit(1);
}

static void openDevice(void) {
    cl_platform_id platforms[16];
    cl_uint count;
    cl_int status;
    check(clGetPlatformIDs(16, platforms, &count), "looking for a driver");
    for (cl_uint i = 0; i < count && i < 16; i++) {
        char name[256] = "";
        clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
        cl_device_id first;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &first, NULL) != CL_SUCCESS) continue;
        if (!device || strstr(name, "Portable Computing Language")) device = first;
    }
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "opening the device");
    queue = clCreateCommandQueue(context, device, 0, &status);
    check(status, "making a queue");
}

static cl_program build(const char *source, const char *options) {
    cl_int status;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check(status, "loading a program");
    check(clBuildProgram(program, 1, &device, options, NULL, NULL), "building a program");
    return program;
}

static cl_program buildPhysics(const char *folder) {
    static char source[1 << 16], path[4096], options[4096];
    snprintf(path, sizeof path, "%s/kernel.cl", folder);
    FILE *file = fopen(path, "rb");
    if (!file || fread(source, 1, sizeof source - 1, file) == 0) {
        fprintf(stderr, "game: cannot read %s; name the folder examples/physics after the number of frames\n", path);
        exit(1);
    }
    fclose(file);
    snprintf(options, sizeof options, "-I %s -DSOLVER_ITERATIONS=3 -DENABLE_FRICTION=1 -DMAX_SPEED=5.0f", folder);
    return build(source, options);
}

/* The physics folder lies beside the one that this file was compiled from. */
static const char *defaultFolder(void) {
    static char folder[sizeof __FILE__ + 16];
    snprintf(folder, sizeof folder, "%.*s../physics", (int)(sizeof __FILE__ - sizeof "game.c"), __FILE__);
    return folder;
}

static cl_kernel kernelOf(cl_program program, const char *name) {
    cl_int status;
    cl_kernel kernel = clCreateKernel(program, name, &status);
    check(status, "creating a kernel");
    return kernel;
}

static cl_mem upload(const void *data, size_t size) {
    cl_int status;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, size, (void *)data, &status);
    check(status, "making a buffer");
    return buffer;
}

#define SET(kernel, index, value) check(clSetKernelArg(kernel, index, sizeof(value), &(value)), "setting " #value)

static void launch(cl_kernel kernel) {
    const size_t global = CAPACITY, local = GROUP;
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL), "launching a kernel");
}

/* The same numbers on every machine, unlike rand(). */
static float between(float low, float high) {
    static cl_uint state = 1;
    state = state * 1664525u + 1013904223u;
    return low + (high - low) * (float)(state >> 8) / 16777216.0f;
}

static void scatter(BodyState *states, BodyInfo *infos) {
    for (int i = 0; i < BODIES; i++) {
        BodyState *body = &states[i];
        for (int axis = 0; axis < 3; axis++) {
            body->position[axis] = axis == 1 ? between(0.1f, 2) : between(-3.9f, 3.9f);
            body->linearVelocity[axis] = between(-3, 3);
            body->angularVelocity[axis] = between(-2, 2);
        }
        body->position[3] = between(0.15f, 0.4f);
        body->orientation[3] = 1;
        body->linearVelocity[3] = between(0.5f, 2);
        body->angularVelocity[3] = 1;
        infos[i].material = i % MATERIALS;
    }
}

int main(int argc, char **argv) {
    static BodyState states[CAPACITY];
    static BodyInfo infos[CAPACITY];
    static cl_float bounds[CAPACITY][2][4];
    const int frames = argc > 1 ? atoi(argv[1]) : 10;
    const cl_int bodyCount = BODIES, planeCount = PLANES, sphereCount = SPHERES;
    const cl_float gravity[4] = {0, -9.81f, 0, 0}, gust[4] = {0.03125f, 0, 0, 0}, dt = 1.0f / 64;

    openDevice();
    cl_program physics = buildPhysics(argc > 2 ? argv[2] : defaultFolder());
    cl_kernel wind = kernelOf(build(WIND_SOURCE, ""), "applyWind");
    cl_kernel step = kernelOf(physics, "stepBodies"), bound = kernelOf(physics, "computeBounds");

    scatter(states, infos);
    cl_mem stateBuffer = upload(states, sizeof states), infoBuffer = upload(infos, sizeof infos);
    cl_mem materialBuffer = upload(materials, sizeof materials), planeBuffer = upload(planes, sizeof planes);
    cl_mem sphereBuffer = upload(spheres, sizeof spheres), boundBuffer = upload(bounds, sizeof bounds);

    SET(wind, 0, stateBuffer);
    SET(wind, 1, gust);
    SET(wind, 2, bodyCount);

    SET(step, 0, stateBuffer);
    SET(step, 1, infoBuffer);
    SET(step, 2, materialBuffer);
    SET(step, 3, planeBuffer);
    SET(step, 4, planeCount);
    SET(step, 5, sphereBuffer);
    SET(step, 6, sphereCount);
    SET(step, 7, gravity);
    SET(step, 8, dt);
    SET(step, 9, bodyCount);

    SET(bound, 0, stateBuffer);
    SET(bound, 1, boundBuffer);
    SET(bound, 2, dt);
    SET(bound, 3, bodyCount);

    for (int frame = 1; frame <= frames; frame++) {
        launch(wind);
        launch(step);
        launch(bound);
        check(clEnqueueReadBuffer(queue, boundBuffer, CL_TRUE, 0, sizeof bounds, bounds, 0, NULL, NULL), "reading");
        double height = 0;
        for (int i = 0; i < BODIES; i++) height += bounds[i][1][1] / BODIES;
        printf("frame %2d: the balls reach %.6f m on average\n", frame, height);
    }
    return 0;
}
