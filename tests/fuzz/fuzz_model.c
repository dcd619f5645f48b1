// Any text as a model: parsed, lowered and, if it is small, planned and printed as kernels.
// Arrays and meshes are made up here, and a model given as text uses only bundled libraries, so no
// file is opened.
// layer: emit
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "../unit/plan/made_up_target.h"
#include "emit/emit.h"
#include "plan/variant.h"

enum { MOST_PLANNED_NODES = 300, MOST_VALUES = 1 << 13 };

static const hc_named_group groups[] = {
    {"x-", false, (const bool[5]){[1] = true}},   {"x+", false, (const bool[5]){[2] = true}},
    {"hole", false, (const bool[5]){[2] = true}}, {"seam", false, (const bool[5]){[3] = true}},
    {"steel", true, (const bool[5]){[4] = true}},
};
static const bool is_wall[5] = {true, true, true};

typedef struct {
    hc_data_source source;
    hc_data arrays[HC_MAX_DATA_FILES];
    int count;
} made_up_arrays;

// An array has the shape that is asked for, or else that of three points in a plane.
static hc_status open_array(hc_data_source *source, const hc_data *request, hc_data **data,
                            hc_error *err)
{
    made_up_arrays *all = (made_up_arrays *)source;
    const hc_data array = request->rank ? *request : (hc_data){request->path, NULL, 2, {3, 2}};
    double values = 1;
    for (int axis = 0; axis < array.rank; axis++) values *= (double)array.shape[axis];
    int k = 0;
    while (k < all->count && memcmp(all->arrays[k].shape, array.shape, sizeof array.shape) != 0)
        k++;
    if (values > MOST_VALUES || k == HC_MAX_DATA_FILES)
        return hc_fail(err, HC_INVALID, "there is no such array");
    if (k == all->count) all->arrays[all->count++] = array;
    *data = &all->arrays[k];
    return HC_OK;
}

static hc_status load_array(hc_data *data, hc_error *err)
{
    (void)err;
    static double values[MOST_VALUES];
    for (int k = 0; !data->values && k < MOST_VALUES; k++) values[k] = 0.25 * (k % 7);
    data->values = values;
    return HC_OK;
}

static void print_kernel(const hc_plan *plan, const hc_pass *pass)
{
    const hc_variant variant =
        plan->model->mesh ? hc_sweep_of(plan, pass) : hc_variant_of(plan, pass, HC_WHOLE);
    char *source;
    hc_error err;
    if (!hc_emit(plan, &variant, &source, &err)) free(source);
}

static void plan_steps(hc_model *model, bool gpu)
{
    const hc_target target = made_up_target(model, gpu);
    const hc_plan *plan = hc_plan_create(model, &target, 1);
    const hc_script script = hc_script_of(plan, (hc_task){HC_TASK_STEPS, 1, true});
    for (int a = 0; a < script.actions.count; a++)
        if (script.actions.items[a].pass.sinks.count)
            print_kernel(plan, &script.actions.items[a].pass);
}

// The text's length chooses among the options, so that any model is a seed as it stands.
static hc_status compile(hc_arena *arena, const char *text, hc_error *err)
{
    HC_CATCH(arena, err);
    const size_t choices = strlen(text);
    const hc_options options = {.model_text = text, .resume = choices & 1 ? "" : NULL};
    made_up_arrays *arrays = HC_NEW(arena, made_up_arrays, 1);
    arrays->source = (hc_data_source){open_array, load_array};
    const hc_parsed_model parsed = hc_model_parse(arena, &options, &arrays->source);
    const int dim = parsed.mesh && parsed.mesh->dim ? parsed.mesh->dim : 2;
    const hc_mesh_outline mesh = {"the mesh", dim, 10, 1, 5, 5, groups, is_wall, true};
    hc_model *model = hc_model_lower(arena, &options, &parsed, parsed.mesh ? &mesh : NULL);
    if (model->graph.nodes.count <= MOST_PLANNED_NODES) plan_steps(model, choices & 2);
    return HC_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *text = strndup((const char *)bytes, size);
    hc_arena arena = {0};
    hc_error err;
    if (text && compile(&arena, text, &err) && (err.status != HC_INVALID || !err.message[0]))
        abort();
    hc_arena_free(&arena);
    free(text);
    return 0;
}

// Most changes to bytes end at the parser. These keep the syntax, and so reach what lies behind it.

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);

// Puts `length` bytes of `part` in place of those from `start` to `end`, if there is room.
static size_t splice(uint8_t *bytes, size_t size, size_t room, size_t start, size_t end,
                     const void *part, size_t length)
{
    if (size - (end - start) + length > room) return size;
    memmove(bytes + start + length, bytes + end, size - end);
    memcpy(bytes + start, part, length);
    return size - (end - start) + length;
}

static bool is_in_word(uint8_t byte) { return isalnum(byte) || byte == '_' || byte == '.'; }

// Makes an expression of a name or a number. '@' stands for what was there.
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
    // clang-format off
    static const char *const forms[] = {
        "0", "1", "(-1)", "0.5", "3", "256", "2e9", "1e308", "(0 / 0)", "x", "i", "t", "n", "dt",
        "u", "nx", "X", "axes", "normal", "wall", "\"a\"", "sin", "(@, @)", "(@,)", "@.x",
        "(@ + u)", "(@ * t)", "(@ / x)", "(@ < x)", "(@ ^ -3)", "(@ and u)", "(@)[X]",
        "(@)[-2 * Y]", "(@)[across]", "faces(@)", "sum(@)", "mean(@)", "min(@)", "total(@)",
        "len(@)", "components(@)", "random(@)", "(@ at (1, 1))", "(@ at (t, 1))", "(u at @)",
        "(@ at read(\"a\"))", "read(\"a\")", "read(\"a\")(@)", "read(\"a\", 5000)",
        "read(\"a\", 9, 9)(@, i)", "[@ for q in 0..0]", "[@ * q for q in 0..3]",
        "(if x < 1 then @ else 0)", "(if t then @ else u)"};
    // clang-format on
    if (!size || rand_r(&seed) % 3 == 0) return LLVMFuzzerMutate(bytes, size, room);
    size_t start = rand_r(&seed) % size;
    while (start < size && bytes[start] != '=') start++; // a keyword seldom follows
    start += rand_r(&seed) % 3 ? 0 : rand_r(&seed) % (size - start + 1);
    while (start < size && !is_in_word(bytes[start])) start++;
    while (start && is_in_word(bytes[start - 1])) start--;
    size_t end = start;
    while (end < size && is_in_word(bytes[end])) end++;

    const char *form = forms[rand_r(&seed) % (sizeof forms / sizeof *forms)];
    char expression[256];
    size_t length = 0;
    for (; *form && end - start <= HC_MAX_NAME_LENGTH; form++) {
        const size_t count = *form == '@' ? end - start : 1;
        memcpy(expression + length, *form == '@' ? (const char *)bytes + start : form, count);
        length += count;
    }
    return splice(bytes, size, room, start, end, expression, length);
}

static size_t line_start(const uint8_t *bytes, size_t at)
{
    while (at && bytes[at - 1] != '\n') at--;
    return at;
}

// Puts a line of one model between two of another.
size_t LLVMFuzzerCustomCrossOver(const uint8_t *host, size_t size, const uint8_t *donor,
                                 size_t donor_size, uint8_t *bytes, size_t room, unsigned seed)
{
    if (!size || !donor_size || size >= room) return 0;
    const size_t at = line_start(host, rand_r(&seed) % size);
    const size_t first = line_start(donor, rand_r(&seed) % donor_size);
    size_t end = first;
    while (end < donor_size && donor[end] != '\n') end++;
    memcpy(bytes, host, size);
    size = splice(bytes, size, room, at, at, "\n", 1);
    return splice(bytes, size, room, at, at, donor + first, end - first);
}
