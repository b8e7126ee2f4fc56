/* Tells of each program and each step of its build, before the driver takes the step. */
#include "layer.h"

#include <stdlib.h>

static handle CreateProgramWithSource(handle context, cl_uint count, const char **strings, const size_t *lengths,
                                      cl_int *status) {
    handle program = next.CreateProgramWithSource(context, count, strings, lengths, status);
    if (!program) return NULL;
    replace_program(program, NULL);
    struct message message;
    begin_message(&message, "source");
    put_handle(&message, program);
    for (cl_uint index = 0; index < count; index++) {
        if (lengths && lengths[index]) put_bytes(&message, strings[index], lengths[index]);
        else put_text(&message, strings[index]);
    }
    send_message(&message);
    return program;
}

static void tell_binaries(const char *topic, handle program, size_t count, const size_t *sizes, void *const *binaries) {
    struct message message;
    begin_message(&message, topic);
    put_handle(&message, program);
    for (size_t index = 0; index < count; index++) {
        if (binaries[index]) put_bytes(&message, binaries[index], sizes[index]);
    }
    send_message(&message);
}

static handle without_source(handle program, size_t count, const size_t *sizes, void *const *binaries) {
    if (!program) return NULL;
    replace_program(program, NULL);
    tell_binaries("binary", program, count, sizes, binaries);
    return program;
}

/* An application that asks for the binaries may load them later, and clshrink will then know their source. */
static cl_int GetProgramInfo(handle program, cl_uint name, size_t capacity, void *value, size_t *size) {
    size_t sizes[256], sizes_size = 0;
    handle actual = actual_program(program);
    cl_int status = next.GetProgramInfo(actual, name, capacity, value, size);
    if (status != CL_SUCCESS || name != CL_PROGRAM_BINARIES || !value) return status;
    next.GetProgramInfo(actual, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, &sizes_size);
    if (sizes_size <= sizeof sizes) tell_binaries("export", program, sizes_size / sizeof *sizes, sizes, value);
    return status;
}

static handle CreateProgramWithBinary(handle context, cl_uint count, const handle *devices, const size_t *lengths,
                                      void *binaries, cl_int *statuses, cl_int *status) {
    handle program = next.CreateProgramWithBinary(context, count, devices, lengths, binaries, statuses, status);
    return without_source(program, count, lengths, binaries);
}

static handle CreateProgramWithIL(handle context, const void *code, size_t length, cl_int *status) {
    return without_source(next.CreateProgramWithIL(context, code, length, status), 0, NULL, NULL);
}

static handle CreateProgramWithBuiltInKernels(handle context, cl_uint count, const handle *devices, const char *names,
                                              cl_int *status) {
    return without_source(next.CreateProgramWithBuiltInKernels(context, count, devices, names, status), 0, NULL, NULL);
}

static handle first_device(handle program) {
    handle devices[256] = {NULL};
    next.GetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof devices, devices, NULL);
    return devices[0];
}

static void begin_step(struct message *message, const char *topic, handle program, cl_uint device_count,
                       const handle *devices, const char *options) {
    begin_message(message, topic);
    put_handle(message, program);
    put_device(message, device_count && devices ? devices[0] : first_device(program));
    put_options(message, options);
    put_working_folder(message);
}

/* The driver would give the callback the replacement, which the application does not know. */
static cl_int end_step(uint64_t call_id, cl_int status, handle program, char *build, program_callback callback,
                       void *data) {
    tell_status(call_id, status, actual_program(program));
    if (build && callback) callback(program, data);
    free(build);
    return status;
}

static cl_int BuildProgram(handle program, cl_uint device_count, const handle *devices, const char *options,
                           program_callback callback, void *data) {
    struct message message;
    begin_step(&message, "build", program, device_count, devices, options);
    char *build;
    uint64_t call_id = send_message_for_text(&message, &build);
    handle actual = replace_program(program, build);
    cl_int status = next.BuildProgram(actual, device_count, devices, build ? build : options, build ? NULL : callback,
                                      build ? NULL : data);
    return end_step(call_id, status, program, build, callback, data);
}

static cl_int CompileProgram(handle program, cl_uint device_count, const handle *devices, const char *options,
                             cl_uint header_count, const handle *headers, const char **names,
                             program_callback callback, void *data) {
    struct message message;
    begin_step(&message, "build", program, device_count, devices, options);
    for (cl_uint index = 0; headers && names && index < header_count; index++) {
        put_text(&message, names[index]);
        put_handle(&message, headers[index]);
    }
    char *build;
    uint64_t call_id = send_message_for_text(&message, &build);
    handle actual = replace_program(program, build);
    cl_int status =
        build ? next.CompileProgram(actual, device_count, devices, build, 0, NULL, NULL, NULL, NULL)
              : next.CompileProgram(actual, device_count, devices, options, header_count, headers, names, callback,
                                    data);
    return end_step(call_id, status, program, build, callback, data);
}

static handle LinkProgram(handle context, cl_uint device_count, const handle *devices, const char *options,
                          cl_uint count, const handle *inputs, program_callback callback, void *data, cl_int *status) {
    cl_int own_status = CL_SUCCESS;
    if (!status) status = &own_status;
    struct message message;
    begin_step(&message, "link", count && inputs ? inputs[0] : NULL, device_count, devices, options);
    for (cl_uint index = 0; inputs && index < count; index++) put_handle(&message, inputs[index]);
    uint64_t call_id = send_message(&message);
    handle *actual = inputs ? calloc(count + 1, sizeof *actual) : NULL;
    for (cl_uint index = 0; actual && index < count; index++) actual[index] = actual_program(inputs[index]);
    handle program = next.LinkProgram(context, device_count, devices, options, count, actual, callback, data, status);
    free(actual);
    if (program) replace_program(program, NULL);
    tell_status(call_id, *status, program);
    return program;
}

void hook_programs(void) {
    HOOK(CreateProgramWithSource);
    HOOK(CreateProgramWithBinary);
    HOOK(CreateProgramWithIL);
    HOOK(CreateProgramWithBuiltInKernels);
    HOOK(GetProgramInfo);
    HOOK(BuildProgram);
    HOOK(CompileProgram);
    HOOK(LinkProgram);
}
