// The parser, seen through its trees printed as s-expressions and through its messages.
#include "testing.h"

#include <sys/stat.h>

#include "files.h"
#include "lang/syntax.h"

static hc_arena arena;
static hc_error err;

static const char *join(const char *a, const char *b)
{
    return hc_arena_format(&arena, "%s%s", a, b);
}

static const char *repeat(const char *text, size_t times)
{
    char *repeated = HC_NEW(&arena, char, strlen(text) * times + 1), *end = repeated;
    while (times--) end = stpcpy(end, text);
    return repeated;
}

static const char *show_expr(const hc_expr *expr)
{
    if (expr->kind == HC_EXPR_NUMBER) return hc_arena_format(&arena, "%g", expr->number);
    if (expr->kind == HC_EXPR_STRING) return hc_arena_format(&arena, "\"%s\"", expr->text);
    if (expr->kind == HC_EXPR_NAME) return expr->text;
    const char *text = expr->kind == HC_EXPR_TUPLE           ? "tuple"
                       : expr->kind == HC_EXPR_IF            ? "if"
                       : expr->kind == HC_EXPR_COMPREHENSION ? "each"
                       : expr->kind == HC_EXPR_CALL          ? "call"
                       : expr->kind == HC_EXPR_SHIFT         ? "shift"
                                                             : expr->text;
    for (int index = 0; index < expr->args.count; index++)
        text = join(join(text, " "), show_expr(expr->args.items[index]));
    return join(join("(", text), ")");
}

static const char *show_statements(hc_stmts statements);

static const char *show_statement(const hc_stmt *stmt)
{
    static const char *const kinds[] = {"grid",   "mesh", "precision", "param",  "field", "scalar",
                                        "let",    "fn",   "periodic",  "rule",   "step",  "assign",
                                        "source", "do",   "for",       "repeat", "if",    "monitor",
                                        "probe",  "stop", "require",   "output"};
    static const char *const rules[] = {"", " dirichlet", " neumann"};
    const char *text =
        join(join(kinds[stmt->kind], stmt->text ? stmt->text : ""), rules[stmt->rule]);
    if (stmt->sides) text = hc_arena_format(&arena, "%s on %u", text, stmt->sides);
    for (int index = 0; index < stmt->names.count; index++)
        text = join(join(text, " "), show_expr(stmt->names.items[index]));
    if (stmt->body.count)
        text = hc_arena_format(&arena, "%s {%s}", text, show_statements(stmt->body));
    if (stmt->otherwise.count)
        text = hc_arena_format(&arena, "%s else {%s}", text, show_statements(stmt->otherwise));
    const hc_expr *parts[] = {stmt->value,  stmt->where,  stmt->extent,
                              stmt->origin, stmt->period, stmt->limit};
    static const char *const labels[] = {" = ", " at ", " over ", " from ", " every ", " max "};
    for (size_t index = 0; index < COUNT(labels); index++)
        if (parts[index]) text = join(join(text, labels[index]), show_expr(parts[index]));
    return text;
}

static const char *show_statements(hc_stmts statements)
{
    const char *text = "";
    for (int index = 0; index < statements.count; index++)
        text = join(join(text, index ? "; " : ""), show_statement(statements.items[index]));
    return text;
}

static hc_status try_parse(const char *name, const char *text, const char **tree)
{
    HC_CATCH(&arena, &err);
    const hc_syntax syntax = hc_parse(&arena, text ? hc_source_from_text(&arena, name, text)
                                                   : hc_source_open_model(&arena, name));
    *tree = show_statements(syntax.statements);
    if (syntax.library.count) *tree = join(join(*tree, " | "), show_statements(syntax.library));
    return HC_OK;
}

// The tree, or else the message.
static const char *outcome(const char *name, const char *text)
{
    const char *tree = NULL;
    const hc_status status = try_parse(name, text, &tree);
    if (status == HC_OK) return tree;
    assert_int_equal(status, HC_INVALID);
    return join(err.message, "");
}

static const char *parse(const char *text) { return outcome("m", text); }
static const char *parse_file(const char *name) { return outcome(name, NULL); }

static void operators_bind_as_in_python(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"a - b - c", "(- (- a b) c)"},
        {"a + b * c % d / e", "(+ a (/ (% (* b c) d) e))"},
        {"-a ^ 2", "(- (^ a 2))"},
        {"-a * +b", "(* (- a) b)"},
        {"a ^ -b ^ c", "(^ a (- (^ b c)))"},
        {"not a < b and c or d and e", "(or (and (not (< a b)) c) (and d e))"},
        {"(a < b) != (c >= d)", "(!= (< a b) (>= c d))"},
        {"if a then b else if c then d else e + 1", "(if a b (if c d (+ e 1)))"},
        {"-u[X]^2", "(- (^ (shift u X) 2))"},
        {"f(a, b,)[1, -1].y", "(call (shift (call f a b) (tuple 1 (- 1))) 1)"},
        {"((a)), (b,), g()", "(tuple a (tuple b) (call g))"},
        {"[a * b for a, b in v].z", "(call (each (* a b) v a b) 2)"},
        {"[[a for a in -1..b + 1] for b in\n 0..dim]",
         "(each (each a (.. (- 1) (+ b 1)) a) (.. 0 dim) b)"},
        {"1., .5, 2.5e-3, 1E+2, \"a # b\"", "(tuple 1 0.5 0.0025 100 \"a # b\")"},
    };
    for (size_t index = 0; index < COUNT(cases); index++)
        assert_string_equal(parse(join("grid 4; let v = ", cases[index][0])),
                            join("grid = (tuple 4); let v = ", cases[index][1]));
}

static void statements_give_their_trees(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"precision f32; param a = 1; dt = 2", "precision f32; param a = 1; assign dt = 2"},
        {"field u at (0.5, 0) = x", "field u = x at (tuple 0.5 0)"},
        {"fn f() = 1\nfn g(a, b) { let c, d = b, a; return c, d }",
         "fn f = 1; fn g a b {let c d = (tuple b a)} = (tuple c d)"},
        {"boundary periodic\nboundary y-, y+: periodic", "periodic; periodic on 12"},
        {"boundary x-, y+: u = 1, v neumann(2)", "rule on 9 u = 1; rule neumann on 9 v = 2"},
        {"boundary u dirichlet(0)\nboundary: v = 0", "rule dirichlet u = 0; rule v = 0"},
        {"step\n{\n u, v -= v, u\n source u at (1, 2) += t\n monitor m = max(u)\n}",
         "step {assign- u v = (tuple v u); source+ u = t at (tuple 1 2); monitor m = (call max "
         "u)}"},
        {"stop when a every 5; require b; output u, v",
         "stop = a every 5; require = b; output u v"},
        {"field source = step\nstep { source += output; step, fn = over, at }",
         "field source = step; step {assign+ source = output; assign step fn = (tuple over at)}"},
        {"scalar s = (1, 2); u.x, m(a)(b) += s; f(u, 1)",
         "scalar s = (tuple 1 2); assign+ (call u 0) (call (call m a) b) = s; do = (call f u 1)"},
        {"boundary y+: u.y dirichlet(0), u(0) = 1; source u.x at p -= 1",
         "rule dirichlet on 8 (call u 1) = 0; rule on 8 (call u 0) = 1; source- (call u 0) = 1 at "
         "p"},
        {"fn f(u) {\n field w = u\n u = w\n require (a)\n}",
         "fn f u {field w = u; assign u = w; require = a}"},
        {"for a, b in v {\n for q in 0..b { u += q }\n g()\n}",
         "for a b {for q {assign+ u = q} = (.. 0 b); do = (call g)} = v"},
        {"repeat until max(u) < a max (9) { u -= 1 }",
         "repeat {assign- u = 1} = (< (call max u) a) max 9"},
        {"if a { u = 1 }\nelse if b { u = 2 } else { u = 3 }\nif c {}\nu = 4",
         "if {assign u = 1} else {if {assign u = 2} else {assign u = 3} = b} = a; if = c; assign u "
         "= 4"},
        {"step(u); source.x, repeat(1) = 0",
         "do = (call step u); assign (call source 0) (call repeat 1) = 0"},
        {"let a = 1 + # why\n\n 2,\n (3\n - 4)", "let a = (tuple (+ 1 2) (- 3 4))"},
        {"let a =\n if b\n then c\n # why\n else\n d and\n e\nlet f = 1",
         "let a = (if b c (and d e)); let f = 1"},
    };
    for (size_t index = 0; index < COUNT(cases); index++)
        assert_string_equal(parse(join("grid 4, 5\n", cases[index][0])),
                            join("grid = (tuple 4 5); ", cases[index][1]));
    assert_string_equal(parse("grid 4, 5, 6; boundary x-, z: u = 0"),
                        "grid = (tuple 4 5 6); rule on 49 u = 0");
    assert_string_equal(parse("grid 4\n  over 2\n\n  from -1"),
                        "grid = (tuple 4) over (tuple 2) from (tuple (- 1))");
}

static void mistakes_are_placed_and_explained(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"let a = 0 < b < 1", "2:15: comparisons cannot be chained"},
        {"let a = b ** 2", "2:11: '**' is not an operator; write '^'"},
        {"let a = 2x", "2:9: malformed number"},
        {"let a = 1.2.3", "2:9: malformed number"},
        {"let a = 1e999", "2:9: this number is too large"},
        {"let a = \u22121", "2:9: this is a typographic minus sign"},
        {"let\u00A0a = 1", "2:4: this is a no-break space"},
        {"param a = \u201Cb\u201D", "2:11: this is a typographic quote"},
        {"let \u03B1 = 1", "2:5: unexpected character '\u03B1' (U+03B1)"},
        {"let \xE9 = 1", "2:5: byte 0xE9 is not UTF-8"},
        {"param a = \"b\n", "2:11: this text has no closing"},
        {"let a = 1 +\n\n", "2:12: expected a value, found the end of the file"},
        {"let a = 1\n  + 2", "3:3: a statement cannot start with '+'"},
        {"let a = (1\nlet b = 2", "3:1: expected ')' to close the '(' of line 2, found 'let'"},
        {"step {\n u = 1\n", "2:6: this '{' is never closed"},
        {"}", "2:1: this '}' closes nothing"},
        {"let a = if b = 1 then 2 else 3", "2:14: expected '==' to compare"},
        {"let a = if b then 2\nlet c = 1", "2:20: expected 'else'"},
        {"let a = 1 + if b then 2 else 3", "2:13: put this 'if' and its operands in brackets"},
        {"Field u = 0", "did you mean 'field'?"},
        {"bondary periodic", "did you mean 'boundary'?"},
        {"let a = IF b then 1 else 2", "2:9: keywords are in lower case; did you mean 'if'?"},
        {"boundary: u Dirichlet(0)", "2:13: keywords are in lower case; did you mean 'dirichlet'?"},
        {"precision double", "2:11: expected 'f32' or 'f64'"},
        {"boundary x-: periodic", "2:14: 'periodic' holds for a whole axis"},
        {"boundary left: u = 0", "2:10: expected a side"},
        {"boundary x u = 0", "2:12: expected ':' after the sides"},
        {"step { u[X] = 0 }", "2:9: a field is assigned as a whole"},
        {"u.x[X] = 0", "2:4: a field is assigned as a whole"},
        {"f(a, b) = a", "2:1: a component of 'f' has one index"},
        {"u.x", "2:4: expected '=', '+=' or '-='"},
        {"f(u) + 1", "2:6: expected the end of the statement"},
        {"let u, u = 0, 1", "2:8: 'u' is listed twice"},
        {"let a = [1, 2]", "2:9: a tuple is written in round brackets"},
        {"let a = total(q for q in v)", "2:17: a comprehension is one value in square brackets"},
        {"let a = [q for q in v if q]", "2:23: a comprehension has one 'for' and no filter"},
        {"let a = 0..9", "2:10: a range stands only right after 'in'"},
        {"for q 0..9 {}", "2:7: expected 'in'"},
        {"repeat until a { }", "2:16: expected 'max' and the most rounds"},
        {"if a then u = 1", "2:1: 'if ... then' gives a value"},
        {"step { field w at (0.5, 0) = 0 }", "2:16: a field in braces is a temporary"},
        {"boundary z: periodic", "2:13: this rule names an axis that the grid lacks"},
        {"step { stop when 1 }", "2:8: 'stop' belongs at the top level"},
        {"step { if a { monitor m = 1 } }", "2:15: 'monitor' belongs directly in the step"},
        {"step { for a in b { if a { probe p = 1 } } }", "2:28: 'probe' belongs at the top level"},
        {"fn f(a) { if a { return 1 } }", "2:18: 'return' belongs at the end of a function"},
        {"fn f(a) { return a; let b = a }", "2:21: nothing may follow 'return'"},
        {"grid 2", "2:1: a model has only one 'grid', and line 1 has another"},
        {"step {}\nstep {}", "3:1: a model has only one 'step'"},
        {"use missing", "2:5: there is no missing.halo in the bundled library"},
    };
    for (size_t index = 0; index < COUNT(cases); index++)
        assert_contains(parse(join("grid 4, 5\n", cases[index][0])), cases[index][1]);
    assert_contains(parse(""), "1:1: the model has no grid");
    assert_contains(parse("grid 4, 5 over 1"), "1:16: 'over' needs two values");
    assert_contains(parse("grid 4; boundary y: u = 0"), "it has only x");
    assert_contains(parse("grid 1, 2, 3, 4"), "1:15: a grid has at most three axes");
}

static void meshes_give_their_trees_or_their_mistakes(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"mesh \"a.msh\"", "mesh = \"a.msh\""},
        {"mesh m size 4, 5\n over 1, 2\n from 3, 4",
         "mesh = m at (tuple 4 5) over (tuple 1 2) from (tuple 3 4)"},
        {"mesh m; step { field f at faces = 1 }", "step {field f = 1 at faces}"},
        {"mesh m; boundary hole, \"a b\", y+: u = 0", "rule on 8 u = 0"},
        {"mesh m size 4, 5", "'over' and the lengths of the box"},
        {"mesh m over 1", "1:13: a mesh's box has two or three lengths"},
        {"mesh m size 4 over 1, 1", "1:13: 'size' needs 2 values, like 'over'"},
        {"mesh m over 1, 1 from 0", "1:23: 'from' needs two values"},
        {"grid 4\nmesh m", "2:1: a model has a grid or a mesh, and line 1 has a grid"},
        {"mesh m\nmesh m", "m:2:1: "},
        {"mesh m; step { mesh m }", "at the top level"},
        {"mesh m; step { field f at (0.5, 0) = 1 }", "cannot be staggered"},
        {"mesh m; boundary hole: periodic", "only an axis is periodic, found 'hole'"},
        {"mesh m; boundary hole, 3: u = 0", "or a mesh's group"},
        {"grid 4; boundary hole: u = 0", "1:18: expected a side: x, y or z"},
    };
    for (size_t index = 0; index < COUNT(cases); index++)
        assert_contains(parse(cases[index][0]), cases[index][1]);
}

static void at_binds_more_loosely_than_if(void **state)
{
    (void)state;
    assert_contains(parse("grid 4\nprobe p = if a then u else v + 1 at 2 * q"),
                    "probe p = (at (if a u (+ v 1)) (* 2 q))");
}

static void the_caret_is_under_the_mistake(void **state)
{
    (void)state;
    assert_string_equal(parse("# \u03B1\xE9\n\tlet a = \"\u03B1\x1B\",\t$ # \u03B2\n"),
                        "m:2:16: unexpected character '$'\n"
                        "  \tlet a = \"\u03B1?\",\t$ # \u03B2\n"
                        "  \t             \t^");
    const char *blanks = repeat(" ", 5000);
    const char *message = parse(hc_arena_format(&arena, "let a =%s$%s1", blanks, blanks));
    assert_contains(message, "m:1:5008: ");
    const char *shown = strchr(message, '\n'), *marker = strrchr(message, '\n');
    assert_int_equal(strchr(shown, '$') - shown, strchr(marker, '^') - marker);
    assert_true(strlen(message) < 300);
}

static void nesting_is_limited(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"(", ")"},
        {"f(", ")"},
        {"-", ""},
        {"+", ""},
        {"not ", ""},
        {"2 ^ ", ""},
        {"", " + 1"},
        {"", "[X]"},
        {"if a then b else ", ""},
        {"[", " for a in b]"},
        {"[a for a in ", "]"},
    };
    for (size_t index = 0; index < COUNT(cases); index++)
        for (size_t depth = HC_MAX_NESTING - 5; depth < 100000; depth *= 100) {
            const char *result = parse(hc_arena_format(&arena, "grid 4; let v = %su%s",
                                                       repeat(cases[index][0], depth),
                                                       repeat(cases[index][1], depth)));
            assert_contains(result, depth < HC_MAX_NESTING ? "grid = " : "over 500 deep");
        }
    assert_contains(parse(repeat("for a in b {", 10000)), "over 50 deep");
    assert_contains(parse(repeat("if a {} else ", 10000)), "over 50 deep");
    assert_contains(parse(repeat("a", 65)), "at most 64 characters");
}

static void files_are_read_as_editors_save_them(void **state)
{
    (void)state;
    static const char *const forms[] = {
        "grid 4 # a\nlet a = 1 +\n2\nlet 3",
        "\xEF\xBB\xBFgrid 4 # a\r\nlet a = 1 +\r\n2\r\nlet 3\r\n",
        "grid 4 # a\rlet a = 1 +\r2\rlet 3\r",
    };
    for (size_t index = 0; index < COUNT(forms); index++) {
        write_file("a.halo", forms[index]);
        assert_contains(parse_file("a.halo"), "a.halo:4:5: expected a name");
    }
    write_bytes("a.halo", "\xFF\xFEg\0r\0", 6);
    assert_contains(parse_file("a.halo"), "UTF-16");
    write_bytes("a.halo", "grid 4\0 oops", 12);
    assert_contains(parse_file("a.halo"), "NUL");
    const char *largest = join("grid 4", repeat(" ", HC_MAX_SOURCE_BYTES - 6));
    write_file("a.halo", largest);
    assert_string_equal(parse_file("a.halo"), "grid = (tuple 4)");
    write_file("a.halo", join(largest, " "));
    assert_contains(parse_file("a.halo"), "at most 1 MiB");
    assert_contains(parse_file("."), "is a folder");
    assert_contains(parse_file("a"), "did you mean 'a.halo'?");
}

static void bundled_models_are_found_by_name(void **state)
{
    (void)state;
    assert_int_equal(mkdir("jacobi", 0700), 0); // as an output folder might be called
    assert_contains(parse_file("jacobi"), "grid = ");
    assert_contains(parse_file("Jacboi"), "did you mean 'jacobi'?");
    assert_contains(parse_file("jacobi.halo"), "did you mean 'jacobi'?");
    assert_null(strstr(parse_file("unheard_of"), "did you mean"));
}

static void each_library_counts_once(void **state)
{
    (void)state;
    assert_int_equal(mkdir("sub", 0700), 0);
    write_file("sub/m.halo", "grid 4\nuse left\nuse right");
    write_file("sub/left.halo", "use base\nuse right\nfn l() = 1");
    write_file("sub/right.halo", "use base\nuse left\nfn r() = 2");
    write_file("sub/base.halo", "fn b() = 3");
    assert_string_equal(parse_file("sub/m.halo"),
                        "grid = (tuple 4) | fn l = 1; fn r = 2; fn b = 3");

    write_file("sub/base.halo", "\nfn r() = 3");
    assert_contains(parse_file("sub/m.halo"),
                    "sub/base.halo:2:4: function 'r' is already defined at sub/right.halo:3");
    write_file("sub/base.halo", "let b = 3");
    assert_contains(parse_file("sub/m.halo"), "sub/base.halo:1:1: a file that 'use' brings may");
    write_file("sub/m.halo", "grid 4\nuse m");
    assert_contains(parse_file("sub/m.halo"), "2:5: a file cannot use itself");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_bind_as_in_python),
        cmocka_unit_test(statements_give_their_trees),
        cmocka_unit_test(mistakes_are_placed_and_explained),
        cmocka_unit_test(meshes_give_their_trees_or_their_mistakes),
        cmocka_unit_test(at_binds_more_loosely_than_if),
        cmocka_unit_test(the_caret_is_under_the_mistake),
        cmocka_unit_test(nesting_is_limited),
        cmocka_unit_test(files_are_read_as_editors_save_them),
        cmocka_unit_test(bundled_models_are_found_by_name),
        cmocka_unit_test(each_library_counts_once),
    };
    const int failures = cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
    hc_arena_free(&arena);
    return failures;
}
