/* A hash table from OpenCL's handles to records. */
#include "layer.h"

#include <stdlib.h>

enum { BUCKET_COUNT = 4093 };

static struct record *buckets[BUCKET_COUNT];

static struct record **link_to(handle object) {
    struct record **link = &buckets[(uintptr_t)object % BUCKET_COUNT];
    while (*link && (*link)->object != object) link = &(*link)->chain;
    return link;
}

struct record *find_record(handle object) {
    return *link_to(object);
}

void remove_record(handle object) {
    struct record **link = link_to(object), *record = *link;
    if (!record) return;
    *link = record->chain;
    for (cl_uint index = 0; index < record->argument_count; index++) free(record->arguments[index].value);
    free(record->arguments);
    free(record);
}

/* Drivers give the address of a dead object to a new one. */
struct record *add_record(handle object, enum kind kind) {
    remove_record(object);
    struct record *record = malloc(sizeof *record);
    if (record) *record = (struct record){.object = object, .kind = kind, .references = 1};
    return *link_to(object) = record;
}
