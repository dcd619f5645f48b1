// Finding where a field has stopped being finite.
#pragma once

#include "sim/storage.h"

typedef struct {
    const char *what; ///< "NaN" or "infinite"; NULL if all cells are finite
    char cell[80];    ///< the first that is not, as in "3, 4"
} hc_blow_up;

/// Collective.
hc_status hc_find_blow_up(hc_storage *storage, int array, hc_blow_up *found, hc_error *err);
