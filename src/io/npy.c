// NumPy's .npy format: a signature, a version, the length of a header, and the header, such as
//     {'descr': '<f8', 'fortran_order': False, 'shape': (3, 4), }
// The elements follow with no gaps, the last axis fastest, or the first in Fortran order.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "io/stored.h"

enum { MAX_HEADER_BYTES = 1 << 16 };

static hc_status fail_header(const hc_stored *stored, hc_error *err)
{
    return hc_fail(err, HC_INVALID, "%s has a damaged .npy header", stored->path);
}

static bool is_quote(char c) { return c == '\'' || c == '"'; }
static const char *skip_space(const char *text) { return text + strspn(text, " \t\r\n"); }

// What follows `'key':` in the header, or "".
static const char *value_of(const char *header, const char *key)
{
    const char *at = strstr(header, key);
    if (!at || !is_quote(at[strlen(key)])) return "";
    at = skip_space(at + strlen(key) + 1);
    return *at == ':' ? skip_space(at + 1) : "";
}

static hc_status parse_type(hc_stored *stored, const char *text, hc_error *err)
{
    const char *holds = "records with named members";
    if (*text != '[') {
        if (!is_quote(*text++)) return fail_header(stored, err);
        const bool big_endian = *text == '>' || (*text != '<' && HC_HOST_IS_BIG_ENDIAN);
        text += strspn(text, "<>|=");
        if (!*text) return fail_header(stored, err);
        if (hc_dtype_find(*text, strtol(text + 1, NULL, 10), big_endian, &stored->type))
            return HC_OK;
        holds = *text == 'c'          ? "complex numbers"
                : *text == 'O'        ? "Python objects"
                : strchr("SU", *text) ? "text"
                : strchr("Mm", *text) ? "dates or durations"
                                      : "elements of an unknown type";
    }
    return hc_fail(err, HC_INVALID, "%s holds %s; save an array of real numbers", stored->path,
                   holds);
}

static hc_status parse_shape(hc_stored *stored, const char *text, hc_error *err)
{
    hc_array *array = &stored->array;
    if (*text != '(') return fail_header(stored, err);
    for (text = skip_space(text + 1); *text != ')';) {
        if (*text < '0' || *text > '9') return fail_header(stored, err);
        HC_TRY(hc_check_rank(stored->path, array->rank + 1, err));
        char *end;
        array->shape[array->rank++] = strtoll(text, &end, 10);
        text = skip_space(end + (*end == 'L')); // as Python 2 wrote long integers
        if (*text != ',') break;
        text = skip_space(text + 1);
    }
    return *text == ')' ? HC_OK : fail_header(stored, err);
}

static hc_status parse_header(hc_stored *stored, const char *header, hc_error *err)
{
    HC_TRY(parse_type(stored, value_of(header, "descr"), err));
    const char *order = value_of(header, "fortran_order");
    stored->fortran_order = strncmp(order, "True", 4) == 0;
    if (!stored->fortran_order && strncmp(order, "False", 5) != 0) return fail_header(stored, err);
    return parse_shape(stored, value_of(header, "shape"), err);
}

static hc_status read_header(hc_stored *stored, hc_error *err)
{
    unsigned char start[12];
    HC_TRY(hc_stored_bytes(stored, start, sizeof start, 0, err));
    const int version = start[6];
    if (version < 1 || version > 3)
        return hc_fail(err, HC_INVALID, "%s has .npy version %d; only 1 to 3 can be read",
                       stored->path, version);
    const int length_bytes = version == 1 ? 2 : 4;
    int64_t length = 0;
    for (int b = 0; b < length_bytes; b++) length |= (int64_t)start[8 + b] << 8 * b;
    if (length > MAX_HEADER_BYTES)
        return hc_fail(err, HC_INVALID, "%s has a .npy header of more than 64 KiB", stored->path);
    stored->data_offset = 8 + length_bytes + length;

    char *header = calloc((size_t)length + 1, 1);
    if (!header) return hc_fail_memory(err);
    hc_status status = hc_stored_bytes(stored, header, length, 8 + length_bytes, err);
    if (!status) status = parse_header(stored, header, err);
    free(header);
    return status;
}

hc_status hc_npy_open(hc_stored *stored, hc_error *err)
{
    stored->read = hc_dense_read;
    HC_TRY(read_header(stored, err));
    int64_t needed;
    if (!hc_dense_bytes(stored, &needed)) return fail_header(stored, err);
    const int64_t present = stored->file_bytes - stored->data_offset;
    if (present == needed) return HC_OK;
    return hc_fail(err, HC_INVALID,
                   "%s %s: its header calls for %" PRId64 " bytes, and %" PRId64 " follow",
                   stored->path, present < needed ? "is truncated" : "holds more than one array",
                   needed, present);
}
