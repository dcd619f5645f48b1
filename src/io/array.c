// Tells a file's format from its content, checks the array's shape, and reads it slab by slab.
#include "io/array.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "io/slab.h"
#include "io/stored.h"

enum { SLAB_CELLS = 1 << 21 };

static hc_status open_array(int descriptor, const char *path, const char *dataset, const char *name,
                            hc_stored **array, hc_error *err)
{
    struct stat about;
    char magic[6] = {0};
    if (fstat(descriptor, &about) == 0 && !S_ISREG(about.st_mode))
        return hc_fail(err, HC_INVALID, "%s is %s; name a .npy or HDF5 file", path,
                       S_ISDIR(about.st_mode) ? "a folder" : "not a regular file");
    const ssize_t length = pread(descriptor, magic, sizeof magic, 0);
    if (length < 0) return hc_fail(err, HC_INVALID, "cannot read %s: %s", path, strerror(errno));
    if (length == 0) return hc_fail(err, HC_INVALID, "%s is empty", path);

    if (memcmp(magic, "\x93NUMPY", 6) == 0) {
        if (!dataset) return hc_npy_open(descriptor, path, array, err);
        return hc_fail(err, HC_INVALID, "%s is a .npy file, which has no datasets; leave out '%s'",
                       path, dataset);
    }
    if (memcmp(magic, "PK\3\4", 4) == 0)
        return hc_fail(err, HC_INVALID,
                       "%s is a .npz or other zip archive; save the one array with numpy.save",
                       path);
    if (hc_h5_recognise(path)) return hc_h5_open(path, dataset ? dataset : name, array, err);
    return hc_fail(err, HC_INVALID, "%s is neither a .npy nor an HDF5 file", path);
}

static void add_shape(hc_text *text, const int64_t *shape, int rank)
{
    hc_text_add(text, "(");
    for (int d = 0; d < rank; d++) hc_text_add(text, "%s%" PRId64, d ? ", " : "", shape[d]);
    hc_text_add(text, "%s)", rank == 1 ? "," : "");
}

static hc_status check_shape(const hc_stored *array, const char *path, const hc_piece *piece,
                             hc_error *err)
{
    static const char *const orders[] = {"(nx,)", "(ny, nx)", "(nz, ny, nx)"};
    int64_t needed[HC_AXES];
    bool same = array->rank == piece->dim, transposed = same;
    for (int d = 0; d < piece->dim; d++) {
        needed[d] = piece->size[piece->dim - 1 - d];
        same = same && array->shape[d] == needed[d];
        transposed = transposed && array->shape[d] == piece->size[d];
    }
    if (same) return HC_OK;

    hc_text text = {0};
    hc_text_add(&text, "the array in %s has shape ", path);
    add_shape(&text, array->shape, array->rank);
    hc_text_add(&text, ", but the grid needs ");
    add_shape(&text, needed, piece->dim);
    hc_text_add(&text, ", that is %s%s", orders[piece->dim - 1],
                transposed ? "; save its transpose" : "");
    char *message;
    HC_TRY(hc_text_finish(&text, &message, err));
    hc_error_set(err, HC_INVALID, "%s", message);
    free(message);
    return HC_INVALID;
}

static hc_status narrow(const double *wide, int64_t count, float *values, const char *path,
                        hc_error *err)
{
    for (int64_t c = 0; c < count; c++) {
        values[c] = (float)wide[c];
        if (isinf(values[c]) && !isinf(wide[c]))
            return hc_fail(err, HC_INVALID, "%s holds %s, which is too large for f32; use f64",
                           path, hc_format_number(wide[c]).text);
    }
    return HC_OK;
}

static hc_status read_piece(hc_stored *array, const char *path, const hc_piece *piece, void *values,
                            hc_error *err)
{
    hc_slab slab = {.piece = piece, .max_cells = SLAB_CELLS};
    if (piece->element_bytes == sizeof(double)) {
        while (hc_slab_next(&slab))
            HC_TRY(array->read(array, &slab.box, (double *)values + slab.first, err));
        return HC_OK;
    }
    double *wide = malloc(SLAB_CELLS * sizeof *wide);
    hc_status status = wide ? HC_OK : hc_fail_memory(err);
    while (!status && hc_slab_next(&slab)) {
        if ((status = array->read(array, &slab.box, wide, err))) break;
        status = narrow(wide, hc_box_cells(&slab.box), (float *)values + slab.first, path, err);
    }
    free(wide);
    return status;
}

hc_status hc_array_read(const char *path, const char *dataset, const char *name,
                        const hc_piece *piece, void *values, hc_error *err)
{
    // Without O_NONBLOCK, a named pipe would keep us waiting before it could be refused.
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return hc_fail(err, HC_INVALID, "cannot read %s: %s", path, strerror(errno));
    hc_stored *array = NULL;
    hc_status status = open_array(descriptor, path, dataset, name, &array, err);
    if (!status) status = check_shape(array, path, piece, err);
    if (!status && values) status = read_piece(array, path, piece, values, err);
    if (array) array->close(array);
    close(descriptor);
    return status;
}
