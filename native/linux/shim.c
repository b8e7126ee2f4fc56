/* A libOpenCL that stands in front of the loader in LOADER. Calls that it lacks resolve to that loader. */
#include "../shim/shim.h"

#include <dlfcn.h>
#include <pthread.h>

any_function loader_function(const char *name) {
    static void *loader;
    if (!loader) loader = dlopen(LOADER, RTLD_LAZY);
    return (any_function)dlsym(loader, name);
}

void start_shim_once(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_shim);
}
