#include "plan/wish.h"

#include <stdlib.h>
#include <string.h>

#include "plan/shape.h"

static const struct {
    const char *name;
    int least, most;
} keys[HC_WISHES] = {
    [HC_WISH_DRIVER] = {"driver", HC_MARCH_GPU, HC_PATCH_GPU},
    [HC_WISH_CELLS] = {"cells", 1, 8},
    [HC_WISH_ROWS] = {"rows", 1, 16},
    [HC_WISH_WARPS] = {"warps", 1, 32},
    [HC_WISH_GROUPS] = {"groups", 1, 32},
    [HC_WISH_AHEAD] = {"ahead", 1, 12},
    [HC_WISH_RINGS] = {"rings", 0, 1},
    [HC_WISH_ROLLED] = {"rolled", 0, 1},
    [HC_WISH_WIDTH] = {"width", 16, 16384},
    [HC_WISH_HEIGHT] = {"height", 1, 256},
    [HC_WISH_LENGTH] = {"length", 1, 16384},
    [HC_WISH_TERMS] = {"terms", 0, 1},
};

hc_status hc_wish_parse(const char *text, hc_wish *wish, hc_error *err)
{
    *wish = (hc_wish){0};
    while (text && *text) {
        const int length = (int)strcspn(text, ","), named = (int)strcspn(text, "=,");
        int key = 0;
        while (key < HC_WISHES &&
               (strncmp(keys[key].name, text, named) != 0 || keys[key].name[named]))
            key++;
        char *end = NULL;
        const long value = named + 1 < length ? strtol(text + named + 1, &end, 10) : 0;
        if (key == HC_WISHES || end != text + length)
            return hc_fail(err, HC_INVALID,
                           "HALOCLINE_SHAPE is a list such as cells=4,length=128, and cannot hold "
                           "'%.*s'",
                           length, text);
        if (value < keys[key].least || value > keys[key].most)
            return hc_fail(err, HC_INVALID, "in HALOCLINE_SHAPE, %s must be from %d to %d",
                           keys[key].name, keys[key].least, keys[key].most);
        wish->made |= 1U << key;
        wish->values[key] = (int)value;
        text += length + (text[length] == ',');
    }
    return HC_OK;
}
