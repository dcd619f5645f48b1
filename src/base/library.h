// Libraries that are loaded at run time, so that building needs none of them.
#pragma once

#include "base/error.h"

typedef struct {
    const char *name;
    void *pointer; ///< the address of the function pointer to fill in
} hc_symbol;

/// The member `name` of a table of functions.
#define HC_SYMBOL(table, name) ((hc_symbol){#name, &(table)->name})

/// Looks up `symbols`, which end with one that has no name, in what dlopen() gave. Those that it
/// lacks become NULL. Returns the name of the first of those, or NULL.
const char *hc_library_bind(void *library, const hc_symbol *symbols);

/// Loads `file` for good, and needs all of `symbols`.
hc_status hc_library_load(const char *file, const hc_symbol *symbols, hc_error *err);
