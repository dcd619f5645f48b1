// Quantities as people read them. The text is returned by value, for use inside one printf call.
#pragma once

#include <stdint.h>

#include "halocline/sim.h"

typedef struct {
    char text[72];
} phrase;

/// Three digits and an SI prefix, as in "1.25 Gcell/s".
phrase with_prefix(double amount, const char *unit);

/// As in "31 ms", "4.2 s", "3 min 05 s" or "2 h 10 min".
phrase duration(double seconds);

/// As in "1 rank" or "4 ranks".
phrase counted(int64_t count, const char *noun);

/// As in "512x256".
phrase shape(const int64_t extents[3], int dim);

/// The axes of a simulation's size and split. A mesh's cells count as one row.
static inline int axes_of(const hc_sim_info *info) { return info->sides ? 1 : info->dim; }
