/* The public cl* functions, which put the layer in front of a loader that takes no layers. */
#include "shim.h"

#include <string.h>

/* F(type, number) for each type, with the numbers counting down to 1. */
#define EACH_1(F, type) F(type, 1)
#define EACH_2(F, type, ...) F(type, 2), EACH_1(F, __VA_ARGS__)
#define EACH_3(F, type, ...) F(type, 3), EACH_2(F, __VA_ARGS__)
#define EACH_4(F, type, ...) F(type, 4), EACH_3(F, __VA_ARGS__)
#define EACH_5(F, type, ...) F(type, 5), EACH_4(F, __VA_ARGS__)
#define EACH_6(F, type, ...) F(type, 6), EACH_5(F, __VA_ARGS__)
#define EACH_7(F, type, ...) F(type, 7), EACH_6(F, __VA_ARGS__)
#define EACH_8(F, type, ...) F(type, 8), EACH_7(F, __VA_ARGS__)
#define EACH_9(F, type, ...) F(type, 9), EACH_8(F, __VA_ARGS__)
#define EACH_10(F, type, ...) F(type, 10), EACH_9(F, __VA_ARGS__)
#define EACH_11(F, type, ...) F(type, 11), EACH_10(F, __VA_ARGS__)
#define EACH_12(F, type, ...) F(type, 12), EACH_11(F, __VA_ARGS__)
#define EACH_13(F, type, ...) F(type, 13), EACH_12(F, __VA_ARGS__)
#define EACH_14(F, type, ...) F(type, 14), EACH_13(F, __VA_ARGS__)
#define CHOOSE(a, b, c, d, e, f, g, h, i, j, k, l, m, n, count, ...) EACH_##count
#define EACH(F, ...) CHOOSE(__VA_ARGS__, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1)(F, __VA_ARGS__)
#define PARAMETER(type, number) type argument_##number
#define ARGUMENT(type, number) argument_##number

static any_function loader_calls[SLOT_COUNT];
/* False if a loader has taken the layer after all, and so calls it by itself. */
static bool is_in_front;

void start_shim(void) {
#define LOOK_UP(slot, result, name, ...) loader_calls[slot] = loader_function("cl" #name);
    CALLS(LOOK_UP)
    cl_uint count;
    const any_function *table;
    is_in_front = clInitLayer(SLOT_COUNT, loader_calls, &count, &table) == CL_SUCCESS;
}

#define FORWARD(slot, result, name, ...) \
    EXPORT result cl##name(EACH(PARAMETER, __VA_ARGS__)) { \
        start_shim_once(); \
        any_function call = is_in_front && hooks[slot] ? hooks[slot] : loader_calls[slot]; \
        return ((result (*)(__VA_ARGS__))call)(EACH(ARGUMENT, __VA_ARGS__)); \
    }
CALLS(FORWARD)

any_function shim_function(const char *wanted) {
#define COMPARE(slot, result, name, ...) \
    if (strcmp(wanted, "cl" #name) == 0) return (any_function)cl##name;
    CALLS(COMPARE)
    return NULL;
}
