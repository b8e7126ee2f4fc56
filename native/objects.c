/* Notes which handles are live memory objects and samplers. To clSetKernelArg they are bytes like any others. */
#include "layer.h"

static handle created(handle object, enum kind kind) {
    lock_registry();
    if (object) add_record(object, kind);
    unlock_registry();
    return object;
}

static handle counted(handle object, int change) {
    lock_registry();
    struct record *record = find_record(object);
    if (record && (record->references += change) == 0) remove_record(object);
    unlock_registry();
    return object;
}

#define CREATOR(kind, name, arguments, ...) \
    static handle name(__VA_ARGS__) { return created(next.name arguments, kind); }

CREATOR(MEMORY, CreateBuffer, (a, b, c, d, e), handle a, cl_flags b, size_t c, void *d, cl_int *e)
CREATOR(MEMORY, CreateBufferWithProperties, (a, b, c, d, e, f), handle a, void *b, cl_flags c, size_t d, void *e,
        cl_int *f)
CREATOR(MEMORY, CreateSubBuffer, (a, b, c, d, e), handle a, cl_flags b, cl_uint c, void *d, cl_int *e)
CREATOR(MEMORY, CreateImage, (a, b, c, d, e, f), handle a, cl_flags b, void *c, void *d, void *e, cl_int *f)
CREATOR(MEMORY, CreateImageWithProperties, (a, b, c, d, e, f, g), handle a, void *b, cl_flags c, void *d, void *e,
        void *f, cl_int *g)
CREATOR(MEMORY, CreateImage2D, (a, b, c, d, e, f, g, h), handle a, cl_flags b, void *c, size_t d, size_t e, size_t f,
        void *g, cl_int *h)
CREATOR(MEMORY, CreateImage3D, (a, b, c, d, e, f, g, h, i, j), handle a, cl_flags b, void *c, size_t d, size_t e,
        size_t f, size_t g, size_t h, void *i, cl_int *j)
CREATOR(MEMORY, CreateFromGLBuffer, (a, b, c, d), handle a, cl_flags b, cl_uint c, cl_int *d)
CREATOR(MEMORY, CreateFromGLRenderbuffer, (a, b, c, d), handle a, cl_flags b, cl_uint c, cl_int *d)
CREATOR(MEMORY, CreateFromGLTexture, (a, b, c, d, e, f), handle a, cl_flags b, cl_uint c, cl_int d, cl_uint e,
        cl_int *f)
CREATOR(MEMORY, CreateFromGLTexture2D, (a, b, c, d, e, f), handle a, cl_flags b, cl_uint c, cl_int d, cl_uint e,
        cl_int *f)
CREATOR(MEMORY, CreateFromGLTexture3D, (a, b, c, d, e, f), handle a, cl_flags b, cl_uint c, cl_int d, cl_uint e,
        cl_int *f)
CREATOR(MEMORY, CreateFromEGLImageKHR, (a, b, c, d, e, f), handle a, void *b, void *c, cl_flags d, void *e, cl_int *f)
CREATOR(SAMPLER, CreateSampler, (a, b, c, d, e), handle a, cl_uint b, cl_uint c, cl_uint d, cl_int *e)
CREATOR(SAMPLER, CreateSamplerWithProperties, (a, b, c), handle a, void *b, cl_int *c)

static cl_int RetainMemObject(handle object) {
    return next.RetainMemObject(counted(object, 1));
}

static cl_int ReleaseMemObject(handle object) {
    return next.ReleaseMemObject(counted(object, -1));
}

static cl_int RetainSampler(handle object) {
    return next.RetainSampler(counted(object, 1));
}

static cl_int ReleaseSampler(handle object) {
    return next.ReleaseSampler(counted(object, -1));
}

void hook_objects(void) {
    HOOK(CreateBuffer);
    HOOK(CreateBufferWithProperties);
    HOOK(CreateSubBuffer);
    HOOK(CreateImage);
    HOOK(CreateImageWithProperties);
    HOOK(CreateImage2D);
    HOOK(CreateImage3D);
    HOOK(CreateFromGLBuffer);
    HOOK(CreateFromGLRenderbuffer);
    HOOK(CreateFromGLTexture);
    HOOK(CreateFromGLTexture2D);
    HOOK(CreateFromGLTexture3D);
    HOOK(CreateFromEGLImageKHR);
    HOOK(CreateSampler);
    HOOK(CreateSamplerWithProperties);
    HOOK(RetainMemObject);
    HOOK(ReleaseMemObject);
    HOOK(RetainSampler);
    HOOK(ReleaseSampler);
}
