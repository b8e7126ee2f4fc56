/* The layer only tells clshrink what the application does, and waits for each answer. src/capture decides the rest. */
#ifndef CLSHRINK_LAYER_H
#define CLSHRINK_LAYER_H

#include <stdbool.h>

#include "opencl.h"

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif

typedef void (*any_function)(void);

EXPORT cl_int clInitLayer(cl_uint count, const any_function *table, cl_uint *own_count, const any_function **own_table);

#define AS_MEMBER(slot, result, name, ...) result (*name)(__VA_ARGS__);
#define AS_SLOT(slot, result, name, ...) SLOT_##name = slot,
enum { CALLS(AS_SLOT) };

/* The next layer, or the driver. The public cl* functions would lead back here. */
extern struct calls { CALLS(AS_MEMBER) } next;
extern any_function hooks[SLOT_COUNT];

/* Puts the function of that name in the dispatch table. The conditional has the compiler check its type. */
#define HOOK(name) (hooks[SLOT_##name] = (any_function)(next.name ? name : next.name))

/* Whether clshrink also wants the memory after each launch, and whether it wants to hear of every command. */
extern bool wants_results, wants_commands;

void hook_objects(void);
void hook_programs(void);
void hook_kernels(void);
void hook_queues(void);
void hook_events(void);
void hook_launches(void);
void hook_commands(void);
void hook_svm(void);
void hook_replacements(void);

/* message.c: one message to clshrink. If it cannot be reached, the answer is 0 and the application runs on. */
typedef intptr_t connection;
enum { NO_CONNECTION = -1 };
struct message {
    connection link;
    size_t used;
    char buffer[2048];
};
typedef cl_int (*info_query)(INFO);
void begin_message(struct message *, const char *topic);
void put_bytes(struct message *, const void *bytes, size_t size);
void put_text(struct message *, const char *text);
void put_number(struct message *, uint64_t number);
void put_handle(struct message *, handle object);
void put_info_text(struct message *, info_query, handle object, cl_uint name);
void put_device(struct message *, handle device);
uint64_t send_message(struct message *);
/* `*text` becomes what follows the answer, which the caller frees, or NULL. */
uint64_t send_message_for_text(struct message *, char **text);
/* Says how the call that got `call_id` has ended. */
void tell_status(uint64_t call_id, cl_int status, handle result);

/* linux/system.c or windows/system.c */
void prepare_for_children(void);
void lock_registry(void);
void unlock_registry(void);
connection open_connection(void);
void close_connection(connection);
/* Each gives the number of bytes that it has moved, and 0 if the connection is lost. */
size_t send_some(connection, const void *bytes, size_t size);
size_t receive_some(connection, void *bytes, size_t size);
void put_process_id(struct message *);
void put_environment(struct message *);
void put_working_folder(struct message *);
void put_options(struct message *, const char *options);

/* registry.c: what is known of each object. Hold the lock while using a record. */
enum kind { UNSET, VALUE, NO_VALUE, SVM_POINTER, MEMORY, SAMPLER, KERNEL, PROGRAM };
struct argument {
    enum kind kind;
    size_t size;
    void *value;
};
struct record {
    struct record *chain;
    handle object;
    enum kind kind;
    /* The application's references to memory or a sampler. */
    unsigned references;
    /* For a kernel. */
    struct argument *arguments;
    cl_uint argument_count;
    bool has_enough_launches;
    /* For a program: the one that is built in its place, and one for those of its kernels that run unoptimized. */
    handle replacement, unoptimized;
};
struct record *find_record(handle object);
struct record *add_record(handle object, enum kind);
void remove_record(handle object);

/* queues.c */
void flush_queues(void);
bool is_out_of_order(handle queue);
/* False until there has been a second queue or an out-of-order one. */
bool may_be_unordered(void);

/* events.c: whether a wait could last until the application acts, which it cannot do while we hold its thread. */
bool has_open_user_events(void);

/* snapshot.c: the contents of a launch's memory. */
struct memory {
    handle object;
    bool is_image, is_svm, is_hidden_from_host;
    size_t size, region[3];
};
struct events {
    cl_uint count;
    const handle *list;
};
/* Sends the memory as it is after `waits`. Returns an event that the launch must wait for and release, or NULL. */
handle send_snapshot(const char *topic, uint64_t call_id, handle queue, const struct memory *, cl_uint count,
                     struct events waits);

/* objects.c */
size_t size_info(info_query, handle object, cl_uint name);
/* The buffer that a sub-buffer or an image is made from, or else the object itself. */
handle allocation_of(handle object);
void tell_allocation(handle allocation, bool is_unset);

/* svm.c: the allocation that a pointer is in. Its object is NULL if there is none. */
struct memory find_svm(const void *pointer);

/* commands.c: ends a message with where a command stands in the order of commands. */
void put_order(struct message *, handle queue, struct events waits, handle event);
/* Sends the events if the call has succeeded, and returns its status. */
cl_int tell_events(cl_int status, const char *topic, struct events);

/* replacements.c: `build` holds options, a NUL and a source. NULL stands for the application's own. */
handle replace_program(handle program, const char *build);
handle program_for_kernel(handle program, const char *build);
handle actual_program(handle program);

/* arguments.c: describes a kernel's arguments, and lists those that are memory. Returns how many it listed. */
cl_uint put_arguments(struct message *, handle kernel, cl_uint argument_count, struct memory *list);

#endif
