#ifndef CLSHRINK_SHIM_H
#define CLSHRINK_SHIM_H

#include "../layer.h"

void start_shim(void);
/* The shim's own function for a call such as "clFinish", or NULL. */
any_function shim_function(const char *name);

/* Each system has its own shim.c for these. */
void start_shim_once(void);
any_function loader_function(const char *name);

#endif
