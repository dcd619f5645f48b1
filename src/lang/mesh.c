// Lowering the statements that describe a mesh: which it is, and the rules on its walls.
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "lang/lower.h"

static const char *const generators[] = {"lattice", "jittered", "random"};
static const double default_jitter = 0.2, max_cells = 2e9;

static void ask_for_box(hc_lowering *l, hc_mesh_request *request)
{
    const hc_expr *extent = l->grid->extent, *origin = l->grid->origin;
    request->dim = extent ? extent->args.count : 0;
    for (int axis = 0; axis < request->dim; axis++) {
        const hc_expr *length = extent->args.items[axis];
        request->length[axis] = hc_expect_known(l, hc_lower_definition(l, length, "the box"),
                                                length->place, "the box's length");
        if (!(request->length[axis] > 0 && isfinite(request->length[axis])))
            HC_ERROR(l, length->place, "the box's length must be positive, but it is %s",
                     hc_format_number(request->length[axis]).text);
        if (!origin) continue;
        const hc_expr *corner = origin->args.items[axis];
        request->corner[axis] = hc_expect_known(l, hc_lower_definition(l, corner, "the box"),
                                                corner->place, "the box's origin");
        if (!isfinite(request->corner[axis]))
            HC_ERROR(l, corner->place, "the box's origin must be finite");
    }
}

static void ask_for_seams(hc_lowering *l, hc_mesh_request *request)
{
    for (int k = 0; k < l->syntax.statements.count; k++) {
        const hc_stmt *stmt = l->syntax.statements.items[k];
        if (stmt->kind != HC_STMT_PERIODIC) continue;
        if (!request->dim)
            HC_ERROR(l, stmt->place, "only a mesh of points in a box can be periodic");
        if (stmt->sides >> 2 * request->dim)
            HC_ERROR(l, stmt->place, "the box has no z axis to make periodic");
        for (int axis = 0; axis < request->dim; axis++)
            request->periodic[axis] |= !stmt->sides || stmt->sides >> 2 * axis & 3;
    }
}

static void ask_for_size(hc_lowering *l, hc_mesh_request *request)
{
    const hc_expr *written = l->grid->where;
    if (!request->dim)
        HC_ERROR(l, l->grid->place, "generated points need a box, as in 'over 1, 1, 1'");
    const bool given = hc_take_given_size(l, request->dim, "box", request->size);
    if (!given && !written)
        HC_ERROR(l, l->grid->place, "generated points need --size, or a size here, as in 'size %s'",
                 request->dim == 2 ? "64, 64" : "16, 16, 16");
    double cells = 1;
    for (int axis = 0; axis < HC_AXES; axis++) {
        if (axis >= request->dim) {
            request->size[axis] = 1;
        } else if (!given) {
            const hc_expr *part = written->args.items[axis];
            request->size[axis] = hc_expect_whole(l, hc_lower_definition(l, part, "the mesh"),
                                                  part->place, "the size", 1, HC_MAX_AXIS_CELLS);
        }
        cells *= (double)request->size[axis];
    }
    if (cells > max_cells) hc_raise(l->arena, HC_INVALID, "a mesh can have at most 2e9 cells");
}

// A model that declares the parameter may have a use of its own for it.
static void refuse_idle_setting(hc_lowering *l, const char *name, const char *meshes)
{
    const hc_global *global = hc_find_global(l, name);
    if (hc_setting_in(l->options, name) && !(global && global->definition->kind == HC_STMT_PARAM))
        hc_raise(l->arena, HC_INVALID, "'%s' would change nothing; it is for --mesh %s", name,
                 meshes);
}

static void ask_for_seed(hc_lowering *l, hc_mesh_request *request)
{
    if (request->origin == HC_MESH_JITTERED || request->origin == HC_MESH_RANDOM)
        request->seed = (uint64_t)fmax(hc_run_option(l, "seed", "whole number", 0, true), 0);
    else
        refuse_idle_setting(l, "seed", "jittered or random");
}

static void ask_for_jitter(hc_lowering *l, hc_mesh_request *request)
{
    if (request->origin != HC_MESH_JITTERED) {
        refuse_idle_setting(l, "jitter", "jittered");
        return;
    }
    const double jitter = hc_run_option(l, "jitter", "number", 0, false);
    request->jitter = jitter < 0 ? default_jitter : jitter;
    if (request->jitter >= 0.5)
        hc_raise(l->arena, HC_INVALID, "'jitter' must be less than 0.5 spacings, but it is %s",
                 hc_format_number(jitter).text);
}

static void refuse_misspelt_generator(hc_lowering *l, const char *name)
{
    hc_suggestion suggestion = {.wanted = name};
    for (int k = 0; k < HC_MESH_FILE; k++) hc_suggestion_offer(&suggestion, generators[k]);
    if (suggestion.best && !strpbrk(name, "./") && access(hc_input_path(l, name), F_OK) != 0)
        hc_raise(l->arena, HC_INVALID, "there is no mesh file '%s'%s", name,
                 hc_did_you_mean(&suggestion).text);
}

// A name from the command line is a path. One in a model is found beside it, or is bundled.
static void ask_for_file(hc_lowering *l, const char *name, hc_mesh_request *request)
{
    refuse_misspelt_generator(l, name);
    const int64_t *size = l->options->size;
    if (size[0] || size[1] || size[2])
        hc_raise(l->arena, HC_INVALID,
                 "the mesh in %s has the size that it has; --size is for --mesh lattice, jittered "
                 "or random",
                 name);
    request->path = hc_input_path(l, name);
    if (!hc_is_given_text(l, name) &&
        (!l->model->source->folder || access(request->path, F_OK) != 0))
        request->text = hc_embedded_text(hc_bundled_meshes, name);
}

hc_mesh_request hc_lower_mesh_request(hc_lowering *l)
{
    const hc_value written = hc_lower_definition(l, l->grid->value, "the mesh");
    if (written.kind != HC_TEXT)
        HC_ERROR(l, l->grid->value->place,
                 "a mesh is named by a file in quotes, or by \"lattice\", \"jittered\" or "
                 "\"random\", but this is %s",
                 hc_describe(l, &written));
    const char *name = l->options->mesh ? l->options->mesh : written.text;

    hc_mesh_request request = {0};
    while (request.origin < HC_MESH_FILE && strcmp(name, generators[request.origin]) != 0)
        request.origin++;
    ask_for_box(l, &request);
    ask_for_seams(l, &request);
    if (request.origin == HC_MESH_FILE)
        ask_for_file(l, name, &request);
    else
        ask_for_size(l, &request);
    ask_for_seed(l, &request);
    ask_for_jitter(l, &request);
    return request;
}

void hc_lower_mesh(hc_lowering *l)
{
    hc_model *model = l->model;
    hc_lower_mesh_request(l); // for its premises
    model->dim = model->mesh->dim;
    l->graph->axes = HC_PER_CELL;
    for (int axis = 0; axis < HC_AXES; axis++) {
        model->size[axis] = axis ? 1 : model->mesh->cells;
        model->spacing[axis] = hc_constant(l->graph, 1);
        model->origin[axis] = hc_constant(l->graph, 0);
    }
}

int hc_find_mesh_group(const hc_lowering *l, const char *name)
{
    const hc_mesh_outline *mesh = l->model->mesh;
    int found = -1;
    for (int g = 0; mesh && g < mesh->group_count; g++)
        if (!strcmp(mesh->groups[g].name, name) && (found < 0 || !mesh->groups[g].of_cells))
            found = g;
    return found;
}

_Noreturn void hc_refuse_group(hc_lowering *l, const char *name, hc_place place)
{
    enum { MOST_LISTED = 12 };
    const hc_mesh_outline *mesh = l->model->mesh;
    hc_suggestion suggestion = {.wanted = name};
    const char *list = mesh->group_count ? "; it has " : "; it has no named groups";
    for (int g = 0; g < mesh->group_count; g++) {
        hc_suggestion_offer(&suggestion, mesh->groups[g].name);
        if (g <= MOST_LISTED)
            list = hc_arena_format(l->arena, "%s%s%s", list, g ? ", " : "",
                                   g < MOST_LISTED ? mesh->groups[g].name : "...");
    }
    HC_ERROR(l, place, "%s has no group '%s'%s", mesh->name, name,
             suggestion.best ? hc_did_you_mean(&suggestion).text : list);
}

static void mark_walls_of(hc_lowering *l, const char *name, hc_place place, bool *labels)
{
    const hc_mesh_outline *mesh = l->model->mesh;
    const int position = hc_find_mesh_group(l, name);
    if (position < 0) hc_refuse_group(l, name, place);
    const hc_named_group *group = &mesh->groups[position];
    bool any = false;
    for (int label = 0; label < mesh->label_count && !group->of_cells; label++)
        if (group->has_label[label] && mesh->is_wall[label]) any = labels[label] = true;
    if (!any)
        HC_ERROR(l, place, "'%s' %s, so it has no walls for this rule", name,
                 group->of_cells ? "is a group of cells" : "is periodic, or inside the mesh");
}

const bool *hc_named_walls(hc_lowering *l, const hc_stmt *stmt)
{
    if (!stmt->groups.count) return l->model->mesh->is_wall;
    bool *labels = HC_NEW(l->arena, bool, l->model->mesh->label_count);
    for (int k = 0; k < stmt->groups.count; k++) {
        const hc_expr *side = stmt->groups.items[k];
        const char *low = hc_arena_format(l->arena, "%s-", side->text),
                   *high = hc_arena_format(l->arena, "%s+", side->text);
        const bool is_axis =
            hc_find_mesh_group(l, side->text) < 0 && hc_find_mesh_group(l, low) >= 0;
        mark_walls_of(l, is_axis ? low : side->text, side->place, labels);
        if (is_axis) mark_walls_of(l, high, side->place, labels);
    }
    return labels;
}
