#include "io/h5_chunks.h"

#include <math.h>

enum {
    MOST_CHUNK_BYTES = 1 << 30,
    MOST_UNWRITTEN_CHUNKS = 1 << 20,
    LEAST_INDEX_BYTES = 8, // that a chunk takes in the file once it is written
    CHUNKS_PER_READ = 1024,
};

// Each pass through gzip can multiply the size by a thousand.
static bool repeats_a_filter(hid_t creation)
{
    H5Z_filter_t filters[H5Z_MAX_NFILTERS];
    const int count = (int)hc_lesser(H5Pget_nfilters(creation), H5Z_MAX_NFILTERS);
    for (int f = 0; f < count; f++) {
        filters[f] = H5Pget_filter2(creation, (unsigned)f, NULL, NULL, NULL, 0, NULL, NULL);
        for (int earlier = 0; earlier < f; earlier++)
            if (filters[earlier] == filters[f]) return true;
    }
    return false;
}

static hc_status refuse(const hc_stored *stored, const char *name, const char *fault, hc_error *err)
{
    return hc_fail(err, HC_INVALID,
                   "dataset '%s' of %s %s; save it with h5py's compression=\"gzip\" and no other "
                   "option, or uncompressed",
                   name, stored->path, fault);
}

hc_status hc_chunks_survey(hc_stored *stored, const char *name, hid_t creation, size_t *cache_bytes,
                           hc_error *err)
{
    const hc_array *array = &stored->array;
    hsize_t chunk[H5S_MAX_RANK] = {0};
    const bool is_chunked = H5Pget_layout(creation) == H5D_CHUNKED;
    if (is_chunked) H5Pget_chunk(creation, H5S_MAX_RANK, chunk);
    // Reads advance along the first axis, so they return to one layer of chunks many times.
    double bytes = stored->type.bytes, count = 1, per_layer = 1;
    for (int d = 0; d < array->rank; d++) {
        stored->chunk[d] = hc_greater(is_chunked ? (int64_t)chunk[d] : array->shape[d], 1);
        const double along = ceil((double)array->shape[d] / (double)stored->chunk[d]);
        bytes *= (double)stored->chunk[d];
        count *= along;
        if (d) per_layer *= along;
    }
    *cache_bytes = 0;
    if (count > MOST_UNWRITTEN_CHUNKS + (double)stored->file_bytes / LEAST_INDEX_BYTES)
        return refuse(stored, name, "has over 2^20 chunks that were never written", err);
    if (!H5Pget_nfilters(creation)) return HC_OK;

    if (H5Pall_filters_avail(creation) == 0)
        return refuse(stored, name, "is compressed in a way that needs a plugin", err);
    if (repeats_a_filter(creation)) return refuse(stored, name, "is compressed twice", err);
    if (bytes > MOST_CHUNK_BYTES)
        return refuse(stored, name, "has compressed chunks of over 1 GiB", err);
    *cache_bytes = (size_t)fmin(bytes * per_layer, MOST_CHUNK_BYTES);
    return HC_OK;
}

int hc_chunks_cut(const hc_stored *stored, const int64_t *lo, const int64_t *hi, int64_t *border)
{
    int axis = -1;
    int64_t touched = 1;
    for (int d = stored->array.rank - 1; d >= 0; d--) {
        const int64_t first = lo[d] / stored->chunk[d], end = hc_ceil_div(hi[d], stored->chunk[d]);
        if (end - first == 1) continue;
        touched *= end - first;
        axis = d;
        *border = (first + end) / 2 * stored->chunk[d];
    }
    return touched > CHUNKS_PER_READ ? axis : -1;
}
