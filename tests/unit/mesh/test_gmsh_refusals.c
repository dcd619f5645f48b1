// Files that must be refused, each with its reason.
// links: starving
#include "gmsh_samples.h"
#include "seeded.h"
#include "starving/allocations.h"

#define SQUARE "0 0 0; 1 0 0; 1 1 0; 0 1 0;"
#define CUBE SQUARE "0 0 1; 1 0 1; 1 1 1; 0 1 1;"

static void assert_one_clean_line(const char *message)
{
    assert_memory_equal(message, "test.msh:", 9);
    for (const char *c = message; *c; c++) assert_in_range(*c, ' ', '~');
}

static void assert_refused(const char *bytes, size_t length, const char *reason)
{
    msh_result r;
    if (msh_parse(bytes, length, &r) != HC_INVALID) fail_msg("no refusal for: %s", reason);
    assert_contains(r.err.message, reason);
    assert_one_clean_line(r.err.message);
    msh_free(&r);
}

static void refuses_bad_syntax(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"$NOD\n0\n", ":1: MSH version 1.0 is not supported"},
        {"$MeshFormat\n4 0 8\n", ":2: MSH version 4.0 is not supported"},
        {"$MeshFormat\n4.1 2 8\n", "expected 0 for ASCII or 1 for binary, found '2'"},
        {"$MeshFormat\n2.2 1 4\n", "expected a data size of 8"},
        {"$MeshFormat\n4.1 1 8\n$EndMeshFormat\n", "byte 20: expected the number 1 in binary"},
        {"$Nodes\n", "expected $MeshFormat, found '$Nodes'"},
        {MSH4_HEADER MSH4_HEADER, ":4: a second $MeshFormat"},
        {MSH4_HEADER "$PartitionedEntities\n", "partitioned meshes"},
        {MSH4_HEADER "$\x1b[2J\n", "expected the start of a section, found '$?[2J'"},
        {MSH4_HEADER "$Periodic\n0\n", "this section has no $EndPeriodic"},
        {MSH4_HEADER "$PhysicalNames\n1\n1 1 left\n", ":6: expected a name in quotation marks"},
        {MSH4_HEADER "$PhysicalNames\n1\n4 1 \"a\"\n", "a dimension from 0 to 3, found '4'"},
        {MSH4_HEADER "$Nodes\n0 1000000000000 1 1\n", "cannot hold 1000000000000 nodes"},
        {MSH4_HEADER "$Nodes\n0 1 1 1\n$EndNodes\n", ":5: the section counts 1 nodes"},
        {MSH4_HEADER "$Elements\n1 1 1 1\n3 1 2 1\n", "a triangle cannot be part of an entity"},
        {MSH2_HEADER "$Elements\n9000000000\n", "cannot hold 9000000000 elements"},
        {MSH2_HEADER "$Nodes\n-1\n", "expected a count, found '-1'"},
        {MSH2_HEADER "$Nodes\n1\n9223372036854775808 0 0 0\n", "too large for a node's tag"},
        {MSH2_HEADER "$Nodes\n1\n1 0,5 0 0\n", ":6: expected a coordinate, found '0,5'"},
        {MSH2_HEADER "$Nodes\n1\n1 0 0 0\n2 0 0 0\n", ":7: expected $EndNodes, found '2'"},
        {MSH2_HEADER "$Nodes\n2\n1 0 0 0\n1 1 0 0\n$EndNodes\n"
                     "$Elements\n1\n1 2 0 1 2 3\n$EndElements\n",
         "node 1 is defined twice"},
        {MSH4_HEADER "$Entities\n0 0 0 1\n1 0 0 0 1 1 1 0 0\n$EndEntities\n"
                     "$Elements\n1 1 1 1\n2 1 2 1\n1 1 2 3\n$EndElements\n",
         "only the surfaces of a 3D body; add a Physical Volume"},
    };
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++)
        assert_refused(cases[k][0], strlen(cases[k][0]), cases[k][1]);
}

static void refuses_bad_meshes(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"0 nan 0;", "", ":6: node 1 has the coordinate nan, which is not finite"},
        {"0 0 -1e999;", "", "-inf, which is not finite"},
        {"1e200 0 0;", "", "which is too large"},
        {SQUARE, "", "no 2D or 3D cells"},
        {SQUARE, "1 1 1 2;", "Gmsh saves only the elements in them"},
        {SQUARE, "9 0 1 2 3 4 1 2;", ":13: element type 9 (second-order triangle)"},
        {SQUARE, "17 0 1;", "second-order hexahedron"},
        {SQUARE, "31 0 1;", "fifth-order tetrahedron"},
        {SQUARE, "-1 0 1;", "element type -1"},
        {SQUARE, "2 0 1 2 3 4;", ":13: expected the end of the line, found '4'"},
        {SQUARE, "2 0 1 2 5;", "triangle 1 uses node 5, which is missing"},
        {SQUARE, "3 0 1 2 3 3;", "quadrilateral 1 uses node 3 twice"},
        {SQUARE, "3 0 1 2 4 3;", "quadrilateral 1 is a bow-tie"},
        {SQUARE, "2 0 1 2 3; 2 0 2 1 4;", "folded: elements 1 and 2 overlap"},
        {SQUARE, "3 0 1 2 3 4; 1 1 1 3;", "line 2 is in a physical group but is not a face"},
        {SQUARE, "4 0 1 2 3 4;", "tetrahedron 1 is flat: it has no volume"},
        {SQUARE "0 -1 0;", "2 0 1 2 3; 2 0 1 2 4; 2 0 1 2 5;", "1, 2 and 3 share one edge"},
        {SQUARE "1 1 0;", "3 0 1 2 3 5;", "one of its edges has no length"},
        {"0.1 0.7 0; 0.2 0.8 0; 0.3 0.9 0;", "2 0 1 2 3;", "triangle 1 is flat"},
        {"0 0 0; .1 .2 .3; .2 .4 .6; .7 1.4 2.1;", "4 0 1 2 3 4;", "tetrahedron 1 is flat"},
        {"0 0 0; 2 3 0; 4 0 0; 2 4 0;", "3 0 1 2 3 4;", "centroid lies beyond one of its faces"},
        {CUBE, "2 0 1 2 3; 2 0 1 2 6;", "constant z, but this one starts at z = 0 and triangle 2"},
        {CUBE, "4 0 1 4 2 5;", "tetrahedron 1 is inverted"},
        {CUBE, "5 0 5 6 7 8 1 2 3 4;", "hexahedron 1 is inverted"},
        {CUBE, "6 0 1 4 2 5 8 6;", "prism 1 is inverted"},
        {CUBE, "7 0 1 4 3 2 5;", "pyramid 1 is inverted"},
        {CUBE, "7 0 1 2 4 3 5;", "pyramid 1 is twisted"},
        {CUBE, "4 0 1 2 4 5; 4 0 1 2 4 6;", "folded: elements 1 and 2 overlap"},
        {CUBE "0 0 -1;", "4 0 1 2 4 5; 4 0 1 4 2 9; 4 0 1 2 4 6;", "share one face"},
        {CUBE "0 0 -1;", "7 0 1 2 3 4 5; 4 0 1 4 2 9;", "2 meets only half of a face of pyramid 1"},
    };
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        const hc_text file = msh_compose("", cases[k][0], cases[k][1]);
        assert_refused(file.bytes, file.length, cases[k][2]);
        free(file.bytes);
    }
}

// A strip of triangles. Number k, from 1, is in group k, or else in a group for each of its bits.
static hc_text grouped_strip(int count, bool by_bits)
{
    hc_text nodes = {0}, elements = {0};
    for (int k = 0; k < count + 2; k++) hc_text_add(&nodes, "%d %d 0;", k / 2, k % 2);
    for (int k = 1; k <= count; k++)
        for (int groups = k; groups;) {
            const int group = by_bits ? groups & -groups : groups;
            hc_text_add(&elements, "2 %d %d %d %d;", group, k, k + 1, k + 2);
            groups -= group;
        }
    const hc_text file = msh_compose("", nodes.bytes, elements.bytes);
    free(nodes.bytes);
    free(elements.bytes);
    return file;
}

static void limits_groups_and_labels(void **state)
{
    (void)state;
    for (int by_bits = 0; by_bits < 2; by_bits++) {
        const int most = by_bits ? HC_MAX_LABELS - 1 : HC_MAX_GROUPS;
        msh_result full = msh_accept(grouped_strip(most, by_bits));
        assert_int_equal(full.mesh.label_count, most + 1);
        msh_free(&full);
        const hc_text over = grouped_strip(most + 1, by_bits);
        assert_refused(over.bytes, over.length,
                       by_bits ? "more than 4095 different ways"
                               : "more than 1024 physical groups");
        free(over.bytes);
    }
}

static const char *const samples[] = {"quads.msh",
                                      "quads_v22_binary.msh",
                                      "mixed.msh",
                                      "mixed_v22_binary.msh",
                                      "plate_hole_binary.msh",
                                      "plate_hole_v22.msh"};
enum { SAMPLES = sizeof samples / sizeof *samples };

// Every prefix of the small files, and of the start and end of the others.
static void refuses_truncated_files(void **state)
{
    (void)state;
    for (int s = 0; s < SAMPLES; s++) {
        const hc_text file = msh_load(samples[s]);
        const char *footer = memmem(file.bytes, file.length, "$EndElements", 12);
        const size_t whole = (size_t)(footer - file.bytes) + 12;
        for (size_t length = 0; length < whole; length++)
            if (whole < 8000 || length < 2000 || length % 101 == 0 || length + 200 > whole)
                assert_refused(file.bytes, length, "truncated");
        free(file.bytes);
    }
}

static void survives_changed_bytes(void **state)
{
    (void)state;
    static const char likely[] = "0123456789-.e \n$\"";
    uint64_t seed = 1;
    for (int s = 0; s < SAMPLES; s++)
        for (int trial = 0; trial < 400; trial++) {
            const hc_text file = msh_load(samples[s]);
            for (int changes = 1 + trial % 3; changes > 0; changes--)
                file.bytes[random_below(&seed, (int)file.length)] =
                    trial % 2 ? likely[random_below(&seed, sizeof likely)]
                              : (char)random_bits(&seed);
            msh_result r;
            const hc_status status = msh_parse(file.bytes, file.length, &r);
            assert_int_not_equal(status, HC_FAILED);
            if (status)
                assert_one_clean_line(r.err.message);
            else
                msh_assert_sound(&r, 1e-6);
            msh_free(&r);
            free(file.bytes);
        }
}

static void survives_any_failed_allocation(void **state)
{
    (void)state;
    for (int s = 0; s < SAMPLES; s++) {
        const hc_text file = msh_load(samples[s]);
        bool has_failed = true;
        int refusals = 0;
        for (int allowed = 0; has_failed; allowed++) {
            msh_result r;
            fail_allocation_after(allowed);
            const hc_status status = msh_parse(file.bytes, file.length, &r);
            has_failed = has_allocation_failed();
            if (status) {
                assert_int_equal(status, HC_FAILED);
                assert_string_equal(r.err.message, "out of memory");
                refusals++;
            } else {
                msh_assert_sound(&r, 1e-14);
            }
            msh_free(&r);
        }
        assert_true(refusals > 0);
        free(file.bytes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(refuses_bad_syntax),
        cmocka_unit_test(refuses_bad_meshes),
        cmocka_unit_test(limits_groups_and_labels),
        cmocka_unit_test(refuses_truncated_files),
        cmocka_unit_test(survives_changed_bytes),
        cmocka_unit_test(survives_any_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
