// What users' files hold cannot steer a terminal through an error message.
#include "base/arena.h"
#include "testing.h"

#define HOSTILE "a\x1b[2J\r\x7f\xc2\x9b\n\tcaf\xc3\xa9\xc2\xb0"
#define SHOWN "a?[2J???\n\tcaf\xc3\xa9\xc2\xb0"

static hc_status raise_in(hc_arena *arena, hc_error *err)
{
    HC_CATCH(arena, err);
    hc_raise(arena, HC_FAILED, "%s, %s", err->message, HOSTILE);
}

static void control_characters_are_replaced(void **state)
{
    (void)state;
    hc_error err;
    hc_error_set(&err, HC_INVALID, "%s", HOSTILE);
    assert_string_equal(err.message, SHOWN);
    assert_int_equal(raise_in(&(hc_arena){0}, &err), HC_FAILED);
    assert_string_equal(err.message, SHOWN ", " SHOWN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(control_characters_are_replaced)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
