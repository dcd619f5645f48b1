// Suggesting names, and making text safe to show.
#include <stdio.h>

#include "halocline/spelling.h"
#include "testing.h"

static void the_nearest_name_is_suggested_if_it_is_near(void **state)
{
    (void)state;
    static const char *const names[] = {"u", "dt", "viscosity", "velocity", "steps", "step"};
    static const char *const cases[][2] = {
        {"U", "u"},          {"v", "none"},   {"td", "dt"},          {"stpes", "steps"},
        {"Setp", "step"},    {"ste", "step"}, {"visc", "viscosity"}, {"velosity", "velocity"},
        {"density", "none"}, {"", "none"},
    };
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        hc_suggestion suggestion = {.wanted = cases[k][0]};
        for (size_t n = 0; n < sizeof names / sizeof *names; n++)
            hc_suggestion_offer(&suggestion, names[n]);
        assert_string_equal(suggestion.best ? suggestion.best : "none", cases[k][1]);
    }
}

static void only_what_a_terminal_would_obey_is_replaced(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"caf\u00E9\t\U0001F30A\n", "caf\u00E9\t\U0001F30A\n"},
        {"\033[2J\r\a\x7F", "?[2J???"},
        {"\xC2\x9Bm \x9Bm", "?m ?m"},        // CSI, in UTF-8 and as a byte
        {"\xC0\x9B \xED\xA0\x80", "?? ???"}, // an overlong escape, and a surrogate
        {"cut \xE2\x82", "cut ??"},
    };
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        char text[32];
        snprintf(text, sizeof text, "%s", cases[k][0]);
        hc_make_printable(text);
        assert_string_equal(text, cases[k][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_nearest_name_is_suggested_if_it_is_near),
        cmocka_unit_test(only_what_a_terminal_would_obey_is_replaced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
