/* What the layer needs from Linux. */
#include "../layer.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

extern char **environ;

static struct sockaddr_un address = {.sun_family = AF_UNIX};
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* Read once, since the application may change its environment later. */
__attribute__((constructor)) static void read_address(void) {
    const char *path = getenv("CLSHRINK_CAPTURE");
    if (path) strncpy(address.sun_path, path, sizeof address.sun_path - 1);
}

void prepare_for_children(void) {
    pthread_atfork(lock_registry, unlock_registry, unlock_registry);
    /* ocl-icd cuts the variable at its first colon, and so child processes would not load this layer. */
    const char *now = getenv("OPENCL_LAYERS"), *whole = getenv("CLSHRINK_LAYERS");
    if (now && whole && strncmp(now, whole, strlen(now)) == 0 && whole[strlen(now)] == ':') {
        setenv("OPENCL_LAYERS", whole, 1);
    }
}

void lock_registry(void) {
    pthread_mutex_lock(&mutex);
}

void unlock_registry(void) {
    pthread_mutex_unlock(&mutex);
}

connection open_connection(void) {
    int descriptor = address.sun_path[0] ? socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0) : -1;
    while (descriptor >= 0 && connect(descriptor, (struct sockaddr *)&address, sizeof address) != 0) {
        if (errno == EINTR) continue;
        close(descriptor);
        return NO_CONNECTION;
    }
    return descriptor;
}

void close_connection(connection link) {
    close((int)link);
}

size_t send_some(connection link, const void *bytes, size_t size) {
    ssize_t sent;
    while ((sent = send((int)link, bytes, size, MSG_NOSIGNAL)) < 0 && errno == EINTR) continue;
    return sent < 0 ? 0 : (size_t)sent;
}

size_t receive_some(connection link, void *bytes, size_t size) {
    ssize_t received;
    while ((received = recv((int)link, bytes, size, 0)) < 0 && errno == EINTR) continue;
    return received < 0 ? 0 : (size_t)received;
}

void put_process_id(struct message *message) {
    put_number(message, (uint64_t)getpid());
}

void put_environment(struct message *message) {
    for (char **variable = environ; variable && *variable; variable++) put_text(message, *variable);
}

void put_working_folder(struct message *message) {
    char *folder = getcwd(NULL, 0);
    put_text(message, folder);
    free(folder);
}

void put_options(struct message *message, const char *options) {
    put_text(message, options);
}
