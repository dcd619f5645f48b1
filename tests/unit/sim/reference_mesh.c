// The reference interpreter on a mesh: its geometry, sums over faces, and values across them.
#include "testing.h"

#include <stdlib.h>

#include "base/total.h"
#include "files.h"
#include "mesh/gmsh.h"
#include "mesh/voronoi.h"
#include "reference_private.h"

// Making the mesh

static void generate(reference *ref, const hc_stmt *stmt)
{
    hc_sites sites = {ref->dim};
    int64_t size[HC_AXES] = {1, 1, 1};
    ref->volume = 1;
    for (int axis = 0; axis < ref->dim; axis++) {
        size[axis] = (int64_t)ref_top_uniform(ref, stmt->where, axis);
        sites.length[axis] = ref_top_uniform(ref, stmt->extent, axis);
        sites.origin[axis] = stmt->origin ? ref_top_uniform(ref, stmt->origin, axis) : 0;
        sites.periodic[axis] = ref->periodic[axis];
        ref->volume *= sites.length[axis];
    }
    const char *word = stmt->value->text;
    const hc_scatter scatter = !strcmp(word, "lattice")  ? HC_LATTICE
                               : !strcmp(word, "random") ? HC_RANDOM
                                                         : HC_JITTERED;
    hc_error err;
    assert_ok(hc_sites_generate(&sites, scatter, size, 0.2, 0, &err), err);
    assert_ok(hc_voronoi_mesh(&sites, 1, &ref->mesh, &err), err);
    free(sites.points);
}

static void read_gmsh(reference *ref, const char *path)
{
    char *bytes = read_file(path);
    hc_shapes shapes = {0};
    hc_error err;
    assert_ok(hc_gmsh_parse(path, bytes, file_length(path), &ref->mesh, &shapes, &err), err);
    hc_shapes_free(&shapes);
    free(bytes);

    hc_total total = {0};
    hc_sum sum = hc_sum_empty();
    for (int64_t cell = 0; cell < ref->mesh.cell_count; cell++)
        hc_sum_add(&sum, ref->mesh.volumes[cell]);
    hc_sum_flush(&sum, &total);
    ref->volume = hc_total_sum(&total);
}

void ref_declare_mesh(reference *ref, const hc_stmt *stmt)
{
    if (stmt->where)
        generate(ref, stmt);
    else
        read_gmsh(ref, stmt->value->text);
    if (ref->mesh.label_count > REF_SIDES) ref_fail("too many", "labels");
    ref->dim = ref->mesh.dim;
    ref->size[0] = ref->mesh.cell_count;
}

bool ref_covers_label(const reference *ref, const hc_stmt *boundary, int label)
{
    bool covers = !boundary->groups.count;
    for (int g = 0; g < ref->mesh.group_count && label < ref->mesh.label_count; g++)
        for (int k = 0; k < boundary->groups.count; k++) {
            const hc_mesh_group *group = &ref->mesh.groups[g];
            const char *name = boundary->groups.items[k]->text;
            const bool is_end = !name[1] && *name == *group->name && strlen(group->name) == 2;
            covers |= (is_end || !strcmp(name, group->name)) && group->has_label[label];
        }
    return covers;
}

// Terms

static const ref_term *measure(reference *ref, ref_measure kind, int which)
{
    return ref_new_term(ref, (ref_term){.kind = REF_MEASURE,
                                        .level = REF_PER_CELL,
                                        .of_sides = kind >= REF_AREA,
                                        .axis = which,
                                        .measure = kind});
}

static const ref_term *vector(reference *ref, ref_measure kind)
{
    ref_term *tuple = ref_new_tuple(ref);
    for (int axis = 0; axis < ref->dim; axis++)
        HC_PUSH(&ref->scratch, tuple->parts, measure(ref, kind, axis));
    return tuple;
}

const ref_term *ref_group(reference *ref, const char *name)
{
    for (int g = 0; g < ref->mesh.group_count; g++)
        if (!strcmp(name, ref->mesh.groups[g].name))
            return measure(ref, ref->mesh.groups[g].of_cells ? REF_CELL_GROUP : REF_FACE_GROUP, g);
    return NULL;
}

const ref_term *ref_mesh_name(reference *ref, const char *name)
{
    if (*name >= 'x' && *name <= 'z' && !name[1]) return measure(ref, REF_SITE, *name - 'x');
    if (!strcmp(name, "i")) return measure(ref, REF_CELL_NUMBER, 0);
    if (!strcmp(name, "volume")) return measure(ref, REF_VOLUME, 0);
    if (!strcmp(name, "area")) return measure(ref, REF_AREA, 0);
    if (!strcmp(name, "distance")) return measure(ref, REF_DISTANCE, 0);
    if (!strcmp(name, "wall")) return measure(ref, REF_WALL, 0);
    if (!strcmp(name, "normal")) return vector(ref, REF_NORMAL);
    if (!strcmp(name, "link")) return vector(ref, REF_LINK);
    if (!strcmp(name, "centroid")) return vector(ref, REF_CENTROID);
    return ref_group(ref, name);
}

static const ref_term *by_component(reference *ref, const ref_term *tuple,
                                    const ref_term *(*make)(reference *, const ref_term *))
{
    ref_term *result = ref_new_tuple(ref);
    for (int k = 0; k < tuple->parts.count; k++)
        HC_PUSH(&ref->scratch, result->parts, make(ref, tuple->parts.items[k]));
    return result;
}

const ref_term *ref_across(reference *ref, const ref_term *term)
{
    if (term->kind == REF_TUPLE) return by_component(ref, term, ref_across);
    ref_term *across =
        ref_new_term(ref, (ref_term){.kind = REF_ACROSS,
                                     .level = term->level == REF_REAL ? REF_REAL : REF_PER_CELL,
                                     .changing = term->changing,
                                     .of_sides = true});
    HC_PUSH(&ref->scratch, across->parts, term);
    return across;
}

const ref_term *ref_faces(reference *ref, const ref_term *term)
{
    if (term->kind == REF_TUPLE) return by_component(ref, term, ref_faces);
    const hc_mesh *mesh = &ref->mesh;
    double *sums = HC_NEW(&ref->scratch, double, mesh->cell_count);
    for (int64_t cell = 0; cell < mesh->cell_count && !ref->is_rehearsal; cell++)
        for (int64_t side = mesh->first_side[cell]; side < mesh->first_side[cell + 1]; side++)
            sums[cell] =
                ref_round(ref, sums[cell] + ref_round(ref, ref_mesh_value(ref, term, cell, side)));
    return ref_new_term(
        ref, (ref_term){
                 .kind = REF_FACES, .level = REF_REAL, .changing = term->changing, .cells = sums});
}

// Values

typedef struct {
    int64_t cell, side;
    double along_link; ///< how far the site has moved, at a wall
    bool is_image;     ///< fields follow their rules
    bool at_centroid;  ///< the site has moved there instead
} place;

static double value(reference *ref, const ref_term *term, place at);

static double measured(const hc_mesh *mesh, const ref_term *term, place at)
{
    const int which = term->axis;
    const hc_side side = hc_mesh_side(mesh, at.side);
    switch (term->measure) {
    case REF_CELL_NUMBER: return (double)at.cell;
    case REF_SITE:
        return mesh->sites[at.cell][which] +
               (at.at_centroid ? side.centroid[which] : at.along_link * side.link[which]);
    case REF_VOLUME: return mesh->volumes[at.cell];
    case REF_CELL_GROUP:
        return mesh->groups[which].has_label[mesh->cell_labels ? mesh->cell_labels[at.cell] : 0];
    case REF_AREA: return side.area;
    case REF_DISTANCE: return side.distance;
    case REF_NORMAL: return side.normal[which];
    case REF_LINK: return side.link[which];
    case REF_CENTROID: return side.centroid[which];
    case REF_WALL: return side.across == HC_WALL;
    default: return mesh->groups[which].has_label[side.label];
    }
}

static double ghost(reference *ref, const ref_term *read, place at)
{
    const hc_side side = hc_mesh_side(&ref->mesh, at.side);
    const hc_stmt *rule = read->variable->rules[side.label].stmt;
    if (!rule) ref_fail("no boundary rule", "a field");
    const bool is_value = rule->rule == HC_RULE_VALUE;
    const double datum = value(ref, ref_rule_value(ref, read, side.label),
                               (place){at.cell, at.side, is_value ? 1 : 0.5,
                                       .at_centroid = rule->rule == HC_RULE_NEUMANN});
    if (is_value) return ref_round(ref, datum);
    const bool is_literal = ref_rule_value(ref, read, side.label)->level == REF_CONSTANT;
    if (rule->rule == HC_RULE_NEUMANN && is_literal && datum == 0) return read->cells[at.cell];
    return ref_reflect(ref, read, side.label, datum, read->cells[at.cell], side.distance);
}

static double value(reference *ref, const ref_term *term, place at)
{
    switch (term->kind) {
    case REF_NUMBER: return term->number;
    case REF_MEASURE: return measured(&ref->mesh, term, at);
    case REF_FACES: return term->cells[at.cell];
    case REF_READ:
        return at.is_image ? ghost(ref, term, at) : term->cells[term->of_sides ? at.side : at.cell];
    case REF_ACROSS: {
        const int64_t other = hc_mesh_across(&ref->mesh, at.side);
        return value(ref, term->parts.items[0],
                     other == HC_WALL ? (place){at.cell, at.side, 1, true} : (place){other});
    }
    case REF_APPLY: {
        double operands[3] = {0};
        for (int index = 0; index < term->parts.count; index++)
            operands[index] = value(ref, term->parts.items[index], at);
        return ref_result(ref, term, operands);
    }
    default: ref_fail("not a number", "a tuple or function");
    }
}

double ref_mesh_value(reference *ref, const ref_term *term, int64_t cell, int64_t side)
{
    return value(ref, term, (place){cell, side});
}
