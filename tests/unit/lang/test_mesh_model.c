// Models on meshes: what they ask of one, and what is said about wrong ones.
#include <stdio.h>

#include "lang/model.h"
#include "testing.h"

static hc_arena arena;
static hc_error err;

// The labels are those of no group, two walls, faces inside, and some cells.
static const hc_named_group groups[] = {
    {"left", false, (const bool[5]){[1] = true}}, {"inlet 2", false, (const bool[5]){[2] = true}},
    {"seam", false, (const bool[5]){[3] = true}}, {"steel", true, (const bool[5]){[4] = true}},
    {"area", false, (const bool[5]){[1] = true}}, {"wall", false, (const bool[5]){[2] = true}},
};
static const hc_mesh_outline plate = {.name = "plate.msh",
                                      .dim = 2,
                                      .cells = 10,
                                      .volume = 1,
                                      .label_count = 5,
                                      .group_count = COUNT(groups),
                                      .groups = groups,
                                      .is_wall = (const bool[5]){true, true, true},
                                      .has_walls = true};

static hc_parsed_model parsed;
static hc_model *model;

// The results last until the next call.
static hc_status compile(hc_options options)
{
    hc_arena_free(&arena);
    HC_CATCH(&arena, &err);
    options.model = "m";
    parsed = hc_model_parse(&arena, &options, NULL);
    model = hc_model_lower(&arena, &options, &parsed, parsed.mesh ? &plate : NULL);
    return HC_OK;
}

static void expect_refusal(hc_options options, const char *message)
{
    if (compile(options) != HC_INVALID) fail_msg("accepted:\n%s", options.model_text);
    assert_contains(err.message, message);
}

#define U "mesh \"plate.msh\"\nfield u = x\n"
#define BOX "mesh \"jittered\" size 4, 5 over 1, 2\nfield u = x\n"

static void wrong_models_are_refused_at_their_place(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"mesh \"a.msh\"", "the model has a mesh but no field"},
        {"mesh 3\nfield u = 0", "m:1:6: a mesh is named by a file in quotes"},
        {"mesh \"random\"", "generated points need a box"},
        {"mesh \"random\" over 1, 1, 1", "as in 'size 16, 16, 16'"},
        {"mesh \"random\" size 0, 2 over 1, 1", "m:1:20: the size must be a whole number from 1"},
        {"mesh \"random\" size 1e5, 1e5 over 1, 1", "at most 2e9 cells"},
        {"mesh \"random\" size 2, 2 over 1, -1", "length must be positive, but it is -1"},
        {"mesh \"random\" size 2, 2 over 1, 1 from 0, 1 / 0", "origin must be finite"},
        {"mesh \"random\" size 2, 2 over 1, t", "parameters and constants only"},
        {"mesh \"random\" size 2, 2 over 1, volume", "m:1:33: "},
        {BOX "param jitter = 0.5", "'jitter' must be less than 0.5"},
        {BOX "param seed = 0.5", "'seed' must be a whole number"},
        {BOX "boundary z: periodic", "the box has no z axis"},
        {U "boundary periodic", "only a mesh of points in a box can be periodic"},
        {U "u = u[1, 0]", "a mesh has no shifts"},
        {U "u = across", "m:3:5: 'across' stands alone in square brackets"},
        {U "u = z", "the mesh has no z axis"},
        {U "u = dx", "'dx' belongs to a grid"},
        {U "u = j", "'j' belongs to a grid"},
        {U "u = spacing.x", "'spacing' belongs to a grid"},
        {U "u = volum", "did you mean 'volume'?"},
        {U "u = stel", "did you mean 'steel'?"},
        {U "u = distance", "m:3:5: 'u' has a value for each cell, but this varies from face to"},
        {U "scalar s = distance", "'s' is a scalar, but this varies"},
        {U "u = mean(distance)", "a mean is over cells"},
        {U "u = rms(left)", "a mean is over cells"},
        {U "u = faces(distance[across])", "only a value of cells can be read across"},
        {U "u = faces(x[across][across])", "only a value of cells can be read across"},
        {U "u = faces(u, u)", "'faces' takes 1 argument"},
        {U "u = faces()", "'faces' takes 1 argument"},
        {U "u = group()", "'group' takes 1 argument"},
        {U "u = group(1)", "'group' takes the name of a group"},
        {U "u = group(\"lift\")", "plate.msh has no group 'lift'; did you mean 'left'?"},
        {U "boundary nowhere: u = 0",
         "m:3:10: plate.msh has no group 'nowhere'; it has left, inlet"},
        {U "boundary steel: u = 0", "'steel' is a group of cells"},
        {U "boundary seam: u = 0", "'seam' is periodic, or inside the mesh"},
        {U "boundary left, \"inlet 2\": u = 0\nu = faces(u[across])",
         "m:4:11: this reads 'u' across boundary faces that are in no group"},
        {U "step { field w = u; u = faces(w[across]) }",
         "a temporary gets rules by being 'like' a field"},
        {U "boundary u = u[across]", "a boundary rule cannot use 'across'"},
        {U "boundary u = faces(u)", "a boundary rule cannot use 'faces'"},
        {U "let q = faces(u)\nboundary u = q", "a boundary rule cannot use 'faces'"},
        {U "let q = faces(u)\nfield v = q\nboundary u = q", "a boundary rule cannot use 'faces'"},
        {U "let q = x[across]\nboundary u = q", "a boundary rule cannot use 'across'"},
        {U "boundary u = mean(u)", "a boundary rule cannot hold a reduction"},
        {U "fn f() { field w = 1; return w }\nboundary u = f()", "may not declare a field"},
        {U "field f at faces = 0\nboundary f = 0", "'f' is at faces, so it has no boundary rules"},
        {U "field f at (0.5, 0) = 0", "lies in its cells, or 'at faces'"},
        {U "source u at (0, 0) += 1", "a source needs a grid"},
        {U "let volume = 1\nu = volume[X]", "a mesh has no shifts"},
        {"grid 4\nfield u = faces(1)", "unknown name 'faces'"},
        {"grid 4\nfield u = volume", "unknown name 'volume'"},
        {"grid 4\nstep { field f at faces = 0 }\nfield u = 0", "m:2:19: a temporary can be"},
        {"grid 4\nstep { field f at faces = 0 }\nfield u = 0\nlet faces = 0.5", "only on a mesh"},
    };
    for (size_t index = 0; index < COUNT(cases); index++)
        expect_refusal((hc_options){.model_text = cases[index][0]}, cases[index][1]);
}

static void wrong_options_are_refused(void **state)
{
    (void)state;
    expect_refusal((hc_options){.model_text = U, .size = {4, 4}}, "--size is for --mesh lattice");
    expect_refusal((hc_options){.model_text = BOX, .size = {4, 4, 4}}, "the model's box is 2D");
    expect_refusal((hc_options){.model_text = U, .mesh = "random"}, "need a box");
    const char *const grid = "grid 4; field u = 0";
    expect_refusal((hc_options){.model_text = grid, .mesh = "random"}, "cannot take a mesh");
    expect_refusal((hc_options){.model_text = grid,
                                .settings = &(hc_setting){"seed", "1"},
                                .setting_count = 1},
                   "'seed'");
}

static void the_request_follows_the_model_and_the_options(void **state)
{
    (void)state;
    static const char text[] = "param side = 2; param jitter = 0.1; field u = 0\n"
                               "mesh \"jittered\" size 4, 5 over 1, side from -side, 0\n"
                               "boundary y: periodic";
    assert_ok(compile((hc_options){.model_text = text}), err);
    const hc_mesh_request *asked = parsed.mesh;
    assert_true(asked->origin == HC_MESH_JITTERED && asked->jitter == 0.1 && asked->seed == 0);
    assert_true(asked->dim == 2 && asked->length[1] == 2 && asked->corner[0] == -2);
    assert_true(!asked->periodic[0] && asked->periodic[1] && !asked->periodic[2]);
    assert_memory_equal(asked->size, ((int64_t[]){4, 5, 1}), sizeof asked->size);

    const hc_setting settings[] = {{"side", "3"}, {"seed", "7"}};
    const hc_options options = {.model_text = text,
                                .size = {8, 9},
                                .settings = settings,
                                .setting_count = 2,
                                .mesh = "random"};
    assert_ok(compile(options), err);
    asked = parsed.mesh;
    assert_true(asked->origin == HC_MESH_RANDOM && asked->seed == 7 && asked->length[1] == 3);
    assert_memory_equal(asked->size, ((int64_t[]){8, 9, 1}), sizeof asked->size);

    assert_ok(compile((hc_options){.model_text = text, .mesh = "./random"}), err);
    assert_int_equal(parsed.mesh->origin, HC_MESH_FILE);
    assert_string_equal(parsed.mesh->path, "./random");
}

static bool is_of_sides(const char *expression)
{
    char text[200];
    snprintf(text, sizeof text, U "scalar s = 1; boundary u = 0; let q = %s; output q", expression);
    assert_ok(compile((hc_options){.model_text = text}), err);
    return model->output_groups.items[1].at_faces;
}

static void what_uses_a_value_of_sides_is_one(void **state)
{
    (void)state;
    static const char *const of_sides[] = {
        "left",         "u * normal",       "(u, distance)", "u[across]", "i[across]",
        "0 * distance", "faces(u)[across]", "s[across]",     "distance^0"};
    static const char *const of_cells[] = {"steel", "faces(left)", "u + sum(distance)",
                                           "if dim == 2 then u else distance"};
    for (size_t k = 0; k < COUNT(of_sides); k++)
        if (!is_of_sides(of_sides[k])) fail_msg("%s is of cells", of_sides[k]);
    for (size_t k = 0; k < COUNT(of_cells); k++)
        if (is_of_sides(of_cells[k])) fail_msg("%s is of sides", of_cells[k]);
}

static bool reads(const char *text, hc_geometry kind)
{
    assert_ok(compile((hc_options){.model_text = text}), err);
    const hc_cone cone = hc_cone_of(&model->graph, model->monitors.items, 1);
    for (int m = 0; m < cone.count; m++) {
        const hc_node *node = hc_cone_node(&model->graph, &cone, m);
        if (node->op == HC_OP_GEOMETRY && node->slot == (int)kind) return true;
    }
    return false;
}

static void groups_hide_no_name_but_wall(void **state)
{
    (void)state;
    assert_true(reads(U "monitor m = sum(area)", HC_AREA));
    assert_true(reads(U "monitor m = sum(group(\"area\"))", HC_FACE_GROUP));
    assert_true(reads(U "monitor m = sum(wall)", HC_FACE_GROUP));
    assert_true(reads(U "let left = volume; monitor m = sum(left)", HC_VOLUME));
    assert_true(reads(U "use fv; monitor m = longest_step(0, 1)", HC_ON_WALL));
}

static void grids_keep_the_words_of_meshes_as_free_names(void **state)
{
    (void)state;
    static const char *const names[] = {"area", "faces", "wall", "across",   "group", "volume",
                                        "size", "mesh",  "link", "distance", "normal"};
    static const char *const uses[] = {
        "param @ = 4; grid @, @; field u = @",
        "grid 4, 4; field @ = 0; boundary @ = 1; step { @ = @[X]; @ += 1 }; output @",
        "grid 4, 4; field @ = (0, 0); boundary: @.x = 1; @.y = 2; @(0), @.y = 1, 2",
        "grid 4, 4; field u = 0; scalar @ = 0; @ = 1; @, u = 2, 3; monitor m = @",
        "grid 4, 4; field u = 0; boundary u = 0; let @ = X; u = u[@]",
        "grid 4, 4; let @ = (0.5, 0); field u at @ = 0",
        "grid 4, 4; field u = 0; fn @(a) { a += 1 }; @(u); step { @(u) }",
    };
    for (size_t k = 0; k < COUNT(names) * COUNT(uses); k++) {
        char text[300], *end = text;
        for (const char *at = uses[k % COUNT(uses)]; *at; at++)
            end = stpcpy(end, *at == '@' ? names[k / COUNT(uses)] : (char[]){*at, '\0'});
        if (compile((hc_options){.model_text = text})) fail_msg("%s", err.message);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrong_models_are_refused_at_their_place),
        cmocka_unit_test(wrong_options_are_refused),
        cmocka_unit_test(the_request_follows_the_model_and_the_options),
        cmocka_unit_test(what_uses_a_value_of_sides_is_one),
        cmocka_unit_test(groups_hide_no_name_but_wall),
        cmocka_unit_test(grids_keep_the_words_of_meshes_as_free_names),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    hc_arena_free(&arena);
    return failures;
}
