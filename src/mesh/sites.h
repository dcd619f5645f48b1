// The points whose Voronoi cells make a mesh: read from a file, or generated.
#pragma once

#include <stddef.h>

#include "base/box.h"
#include "base/error.h"

/// The caller sets the box, and frees `points`, even after a failure.
typedef struct {
    int dim;
    double origin[HC_AXES], length[HC_AXES];
    bool periodic[HC_AXES];
    int64_t count;
    double (*points)[HC_AXES];
} hc_sites;

typedef enum { HC_LATTICE, HC_JITTERED, HC_RANDOM } hc_scatter;

/// A site for each cell of a lattice of `size`, x fastest: at its centre, moved from there by up to
/// `jitter` spacings along each axis, or anywhere in the box. `jitter` is less than 1/2.
hc_status hc_sites_generate(hc_sites *sites, hc_scatter scatter, const int64_t size[HC_AXES],
                            double jitter, uint64_t seed, hc_error *err);

/// Reads a point from each line of a file: its coordinates, after an optional id, or in the columns
/// that a header names. A file that could be read in two ways is refused.
/// `name` is for messages, and `bytes[length]` is 0.
hc_status hc_sites_parse(hc_sites *sites, const char *name, const char *bytes, size_t length,
                         hc_error *err);
