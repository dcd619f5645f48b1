#include <inttypes.h>
#include <stdlib.h>

#include "base/kernel_math.h"
#include "base/text.h"
#include "mesh/mesh.h"
#include "mesh/sites.h"

/// Uniform between 0 and 1, and never so near to either that a site would be on a wall.
static double draw(uint64_t seed, int64_t index, int axis)
{
    const uint64_t counter = (uint64_t)(HC_AXES * index + axis + 1);
    return ((double)(hc_mix_bits(hc_mix_bits(seed) + counter * 0x9e3779b97f4a7c15U) >> 28) + 0.5) *
           0x1p-36;
}

static hc_status count_sites(int dim, const int64_t *size, int64_t *count, hc_error *err)
{
    *count = 1;
    for (int axis = 0; axis < dim; axis++) {
        if (size[axis] < 1)
            return hc_fail(err, HC_INVALID, "there are no points: the size along %c is %" PRId64,
                           "xyz"[axis], size[axis]);
        if (size[axis] > HC_MAX_MESH_CELLS / *count)
            return hc_fail(err, HC_INVALID,
                           "there are too many points: a mesh has at most %" PRId64 " cells",
                           HC_MAX_MESH_CELLS);
        *count *= size[axis];
    }
    return HC_OK;
}

hc_status hc_sites_generate(hc_sites *sites, hc_scatter scatter, const int64_t size[HC_AXES],
                            double jitter, uint64_t seed, hc_error *err)
{
    sites->count = 0;
    sites->points = NULL;
    if (scatter != HC_JITTERED) jitter = 0;
    if (!(jitter >= 0 && jitter < 0.5))
        return hc_fail(err, HC_INVALID, "the jitter is %s, but must be at least 0 and below 0.5",
                       hc_format_number(jitter).text);
    int64_t count;
    HC_TRY(count_sites(sites->dim, size, &count, err));
    sites->points = calloc((size_t)count, sizeof *sites->points);
    if (!sites->points) return hc_fail_memory(err);
    sites->count = count;
    for (int64_t index = 0; index < count; index++) {
        int64_t rest = index;
        for (int axis = 0; axis < sites->dim; axis++) {
            const double chance = draw(seed, index, axis);
            const double place = (double)(rest % size[axis]) + 0.5 + jitter * (2 * chance - 1);
            const double share = scatter == HC_RANDOM ? chance : place / (double)size[axis];
            sites->points[index][axis] = sites->origin[axis] + share * sites->length[axis];
            rest /= size[axis];
        }
    }
    return HC_OK;
}
