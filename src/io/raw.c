// A file of bare elements in C order. Its length is the only check on the type and shape given.
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "io/stored.h"

hc_status hc_raw_open(hc_stored *stored, const hc_array_request *request, hc_error *err)
{
    HC_TRY(hc_dtype_parse(request->type, &stored->type, err));
    char length[128];
    snprintf(length, sizeof length, "%" PRId64 " bytes, or %" PRId64 " values of %s%s",
             stored->file_bytes, stored->file_bytes / stored->type.bytes, request->type,
             stored->file_bytes % stored->type.bytes ? " and part of another" : "");
    if (!request->rank)
        return hc_fail(err, HC_INVALID, "%s is a raw file, so give its shape too; it has %s",
                       stored->path, length);

    stored->read = hc_dense_read;
    stored->array.rank = request->rank;
    memcpy(stored->array.shape, request->shape, (size_t)request->rank * sizeof *request->shape);
    int64_t needed;
    const bool counted = hc_dense_bytes(stored, &needed);
    if (counted && needed == stored->file_bytes) return HC_OK;
    return hc_fail(err, HC_INVALID, "shape %s of %s takes %s%" PRId64 " bytes, but %s has %s",
                   hc_format_shape(request->rank, request->shape).text, request->type,
                   counted ? "" : "over ", counted ? needed : INT64_MAX, stored->path, length);
}
