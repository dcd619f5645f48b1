// NumPy's .npy format: a signature, a version, the length of a header, and the header, such as
//     {'descr': '<f8', 'fortran_order': False, 'shape': (3, 4), }
// The elements follow with no gaps, the last axis fastest, or the first in Fortran order.
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/stored.h"

enum { MAX_HEADER_BYTES = 1 << 16, MOST_AXES = HC_AXES + 1 };

typedef double decoder(const void *element);

typedef struct {
    hc_stored stored;
    int descriptor;
    const char *path;
    int64_t data_offset;
    int element_bytes;
    decoder *decode;
    bool swapped;
} npy_array;

#define DECODER(name, type)                    \
    static double name(const void *element)    \
    {                                          \
        type value;                            \
        memcpy(&value, element, sizeof value); \
        return (double)value;                  \
    }
DECODER(from_i8, int8_t)
DECODER(from_i16, int16_t)
DECODER(from_i32, int32_t)
DECODER(from_i64, int64_t)
DECODER(from_u8, uint8_t)
DECODER(from_u16, uint16_t)
DECODER(from_u32, uint32_t)
DECODER(from_u64, uint64_t)
DECODER(from_f32, float)
DECODER(from_f64, double)
DECODER(from_long_double, long double)

static double from_bool(const void *element) { return from_u8(element) != 0; }

static double from_f16(const void *element)
{
    const int bits = (int)from_u16(element), exponent = bits >> 10 & 31, fraction = bits & 1023;
    double magnitude = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31) magnitude = fraction ? NAN : INFINITY;
    return bits >> 15 ? -magnitude : magnitude;
}

static const struct {
    char kind;
    int bytes;
    decoder *decode;
} types[] = {
    {'b', 1, from_bool},
    {'i', 1, from_i8},
    {'i', 2, from_i16},
    {'i', 4, from_i32},
    {'i', 8, from_i64},
    {'u', 1, from_u8},
    {'u', 2, from_u16},
    {'u', 4, from_u32},
    {'u', 8, from_u64},
    {'f', 2, from_f16},
    {'f', 4, from_f32},
    {'f', 8, from_f64},
    {'f', sizeof(long double), from_long_double},
};

static hc_status read_bytes(const npy_array *array, void *bytes, int64_t count, int64_t offset,
                            hc_error *err)
{
    for (int64_t done = 0; done < count;) {
        const ssize_t got =
            pread(array->descriptor, (char *)bytes + done, (size_t)(count - done), offset + done);
        if (got == 0) return hc_fail(err, HC_INVALID, "%s is truncated", array->path);
        if (got < 0 && errno != EINTR)
            return hc_fail(err, HC_FAILED, "cannot read %s: %s", array->path, strerror(errno));
        done += hc_greater(got, 0);
    }
    return HC_OK;
}

static hc_status fail_header(const npy_array *array, hc_error *err)
{
    return hc_fail(err, HC_INVALID, "%s has a damaged .npy header", array->path);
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

static hc_status parse_type(npy_array *array, const char *text, hc_error *err)
{
    const char *holds = "records with named members";
    if (*text != '[') {
        if (!is_quote(*text++)) return fail_header(array, err);
        array->swapped = *text == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '>' : '<');
        text += strspn(text, "<>|=");
        if (!*text) return fail_header(array, err);
        const long bytes = strtol(text + 1, NULL, 10);
        for (size_t t = 0; t < sizeof types / sizeof *types; t++) {
            if (types[t].kind != *text || types[t].bytes != bytes) continue;
            array->element_bytes = types[t].bytes;
            array->decode = types[t].decode;
            return HC_OK;
        }
        holds = *text == 'c'          ? "complex numbers"
                : *text == 'O'        ? "Python objects"
                : strchr("SU", *text) ? "text"
                : strchr("Mm", *text) ? "dates or durations"
                                      : "elements of an unknown type";
    }
    return hc_fail(err, HC_INVALID, "%s holds %s; save an array of real numbers", array->path,
                   holds);
}

static bool parse_shape(hc_stored *stored, const char *text)
{
    if (*text != '(') return false;
    for (text = skip_space(text + 1); *text != ')';) {
        if (*text < '0' || *text > '9' || stored->rank == HC_STORED_MAX_RANK) return false;
        char *end;
        stored->shape[stored->rank++] = strtoll(text, &end, 10);
        text = skip_space(end + (*end == 'L')); // as Python 2 wrote long integers
        if (*text != ',') return *text == ')';
        text = skip_space(text + 1);
    }
    return true;
}

static hc_status parse_header(npy_array *array, const char *header, hc_error *err)
{
    HC_TRY(parse_type(array, value_of(header, "descr"), err));
    const char *order = value_of(header, "fortran_order");
    array->stored.fortran_order = strncmp(order, "True", 4) == 0;
    if (!array->stored.fortran_order && strncmp(order, "False", 5) != 0)
        return fail_header(array, err);
    return parse_shape(&array->stored, value_of(header, "shape")) ? HC_OK : fail_header(array, err);
}

static hc_status read_header(npy_array *array, hc_error *err)
{
    unsigned char start[12];
    HC_TRY(read_bytes(array, start, sizeof start, 0, err));
    const int version = start[6];
    if (version < 1 || version > 3)
        return hc_fail(err, HC_INVALID, "%s has .npy version %d; only 1 to 3 can be read",
                       array->path, version);
    const int length_bytes = version == 1 ? 2 : 4;
    int64_t length = 0;
    for (int b = 0; b < length_bytes; b++) length |= (int64_t)start[8 + b] << 8 * b;
    if (length > MAX_HEADER_BYTES)
        return hc_fail(err, HC_INVALID, "%s has a .npy header of more than 64 KiB", array->path);
    array->data_offset = 8 + length_bytes + length;

    char *header = calloc((size_t)length + 1, 1);
    if (!header) return hc_fail_memory(err);
    hc_status status = read_bytes(array, header, length, 8 + length_bytes, err);
    if (!status) status = parse_header(array, header, err);
    free(header);
    return status;
}

static hc_status check_length(const npy_array *array, hc_error *err)
{
    int64_t needed = array->element_bytes;
    for (int d = 0; d < array->stored.rank; d++)
        if (__builtin_mul_overflow(needed, array->stored.shape[d], &needed))
            return fail_header(array, err);
    struct stat about;
    if (fstat(array->descriptor, &about))
        return hc_fail(err, HC_FAILED, "cannot read %s: %s", array->path, strerror(errno));
    const int64_t present = about.st_size - array->data_offset;
    if (present == needed) return HC_OK;
    return hc_fail(err, HC_INVALID,
                   "%s %s: its header calls for %" PRId64 " bytes, and %" PRId64 " follow",
                   array->path, present < needed ? "is truncated" : "holds more than one array",
                   needed, present);
}

// A part of the array as the file orders it: axis 0 is the file's fastest.
typedef struct {
    int64_t size[MOST_AXES], lo[MOST_AXES], extent[MOST_AXES];
    int64_t stride[MOST_AXES]; // between the values that the caller gets
    int64_t count;
} file_part;

static file_part in_file_order(const hc_stored *stored, const hc_piece *part)
{
    file_part ordered = {.size = {1, 1, 1, 1}, .extent = {1, 1, 1, 1}, .count = 1};
    for (int d = stored->rank - 1; d >= 0; d--) {
        const int place = stored->fortran_order ? d : stored->rank - 1 - d;
        const int axis = part->dim - 1 - d; // negative for the components
        ordered.size[place] = stored->shape[d];
        ordered.lo[place] = axis < 0 ? 0 : part->boxes->lo[axis];
        ordered.extent[place] = axis < 0 ? part->components : hc_box_extent(part->boxes, axis);
        ordered.stride[place] = ordered.count;
        ordered.count *= ordered.extent[place];
    }
    return ordered;
}

// Where element `n` of the part lies in the file, in bytes.
static int64_t offset_of(const npy_array *array, const file_part *part, int64_t n)
{
    int64_t offset = array->data_offset, stride = array->element_bytes;
    for (int axis = 0; axis < MOST_AXES; axis++) {
        offset += (part->lo[axis] + n % part->extent[axis]) * stride;
        n /= part->extent[axis];
        stride *= part->size[axis];
    }
    return offset;
}

static hc_status read_elements(const npy_array *array, const file_part *part, char *raw,
                               hc_error *err)
{
    int64_t adjacent = part->extent[0];
    for (int axis = 1; axis < MOST_AXES && part->extent[axis - 1] == part->size[axis - 1]; axis++)
        adjacent *= part->extent[axis];
    for (int64_t n = 0; n < part->count; n += adjacent)
        HC_TRY(read_bytes(array, raw + n * array->element_bytes, adjacent * array->element_bytes,
                          offset_of(array, part, n), err));
    return HC_OK;
}

static void reverse(char *bytes, int count)
{
    for (int a = 0, b = count - 1; a < b; a++, b--) {
        const char kept = bytes[a];
        bytes[a] = bytes[b];
        bytes[b] = kept;
    }
}

static void decode_elements(const npy_array *array, const file_part *part, char *raw,
                            double *values)
{
    const int64_t *extent = part->extent, *stride = part->stride;
    for (int64_t l = 0; l < extent[3]; l++)
        for (int64_t k = 0; k < extent[2]; k++)
            for (int64_t j = 0; j < extent[1]; j++) {
                double *row = values + l * stride[3] + k * stride[2] + j * stride[1];
                for (int64_t i = 0; i < extent[0]; i++, raw += array->element_bytes) {
                    if (array->swapped) reverse(raw, array->element_bytes);
                    row[i * stride[0]] = array->decode(raw);
                }
            }
}

static hc_status read_part(hc_stored *stored, const hc_piece *part, double *values, hc_error *err)
{
    const npy_array *array = (npy_array *)stored;
    const file_part ordered = in_file_order(stored, part);
    if (ordered.count == 0) return HC_OK;
    char *raw = calloc((size_t)ordered.count, (size_t)array->element_bytes);
    const hc_status status = raw ? read_elements(array, &ordered, raw, err) : hc_fail_memory(err);
    if (!status) decode_elements(array, &ordered, raw, values);
    free(raw);
    return status;
}

static void close_array(hc_stored *stored) { free(stored); }

hc_status hc_npy_open(int descriptor, const char *path, hc_stored **stored, hc_error *err)
{
    npy_array *array = malloc(sizeof *array);
    if (!array) return hc_fail_memory(err);
    *array = (npy_array){.stored = {.read = read_part, .close = close_array},
                         .descriptor = descriptor,
                         .path = path};
    *stored = &array->stored;
    HC_TRY(read_header(array, err));
    return check_length(array, err);
}
