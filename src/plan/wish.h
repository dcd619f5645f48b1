// Choices of the cost model that HALOCLINE_SHAPE takes over, so that a search can try others.
#pragma once

#include "base/error.h"

enum {
    HC_WISH_DRIVER,
    HC_WISH_CELLS,
    HC_WISH_ROWS,
    HC_WISH_WARPS,
    HC_WISH_GROUPS,
    HC_WISH_AHEAD,
    HC_WISH_RINGS,
    HC_WISH_ROLLED,
    HC_WISH_WIDTH,
    HC_WISH_HEIGHT,
    HC_WISH_LENGTH,
    HC_WISH_TERMS,
    HC_WISHES
};

/// Zeroed, it wishes for nothing.
typedef struct {
    unsigned made; ///< a bit for each
    int values[HC_WISHES];
} hc_wish;

/// `text` is like "cells=4,warps=8", or NULL.
hc_status hc_wish_parse(const char *text, hc_wish *wish, hc_error *err);

static inline int hc_wished(const hc_wish *wish, int key, int otherwise)
{
    return wish->made >> key & 1 ? wish->values[key] : otherwise;
}
