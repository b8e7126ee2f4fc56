/* What the OpenCL loader calls. */
#include "layer.h"

#include <string.h>

struct calls next;
any_function hooks[SLOT_COUNT];
bool wants_results, wants_commands;

/* Reports that the layer was loaded. The environment may hold settings of the driver. */
static void say_hello(void) {
    struct message message;
    begin_message(&message, "hello");
    put_environment(&message);
    uint64_t wishes = send_message(&message);
    wants_results = wishes & 1;
    wants_commands = wishes & 2;
}

EXPORT cl_int clGetLayerInfo(cl_uint query, size_t capacity, void *value, size_t *size) {
    static const cl_uint version = 100;
    static const char name[] = "clshrink capture";
    if (query != CL_LAYER_API_VERSION && query != CL_LAYER_NAME) return CL_INVALID_VALUE;
    size_t needed = query == CL_LAYER_NAME ? sizeof name : sizeof version;
    if (value && capacity < needed) return CL_INVALID_VALUE;
    if (value) memcpy(value, query == CL_LAYER_NAME ? (const void *)name : &version, needed);
    if (size) *size = needed;
    return CL_SUCCESS;
}

EXPORT cl_int clInitLayer(cl_uint count, const any_function *table, cl_uint *own_count,
                          const any_function **own_table) {
    static bool is_in_use;
    /* A second loader in the process would get the first one's drivers. */
    if (!table || !own_count || !own_table || is_in_use) return CL_INVALID_VALUE;
    is_in_use = true;
#define TAKE(slot, result, name, ...) next.name = slot < count ? (result (*)(__VA_ARGS__))table[slot] : NULL;
    CALLS(TAKE)
    prepare_for_children();
    hook_objects();
    hook_programs();
    hook_kernels();
    hook_queues();
    hook_events();
    hook_launches();
    hook_svm();
    hook_replacements();
    say_hello();
    if (wants_commands) hook_commands();
    *own_count = count < SLOT_COUNT ? count : SLOT_COUNT;
    *own_table = hooks;
    return CL_SUCCESS;
}

EXPORT cl_int clInitLayerWithProperties(cl_uint count, const any_function *table, cl_uint *own_count,
                                        const any_function **own_table, const void *properties) {
    (void)properties;
    return clInitLayer(count, table, own_count, own_table);
}
