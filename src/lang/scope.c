#include "lang/scope.h"

#include <string.h>

void hc_scope_add(hc_arena *arena, hc_locals *locals, const char *name, hc_value value)
{
    const size_t length = strlen(name);
    locals->stack = hc_arena_grow(arena, locals->stack, locals->scope.end, &locals->capacity,
                                  sizeof *locals->stack);
    locals->stack[locals->scope.end++] =
        (hc_local){name, value, hc_map_get(&locals->innermost, name, length)};
    hc_map_put(arena, &locals->innermost, name, length, locals->scope.end);
}

const hc_local *hc_scope_find(const hc_locals *locals, const char *name)
{
    const int position = hc_map_get(&locals->innermost, name, strlen(name)) - 1;
    return position >= locals->scope.first ? &locals->stack[position] : NULL;
}

hc_scope hc_scope_hide(hc_locals *locals)
{
    const hc_scope shown = locals->scope;
    locals->scope.first = shown.end;
    return shown;
}

void hc_scope_return(hc_arena *arena, hc_locals *locals, hc_scope earlier)
{
    for (int k = locals->scope.end - 1; k >= earlier.end; k--) {
        const hc_local *local = &locals->stack[k];
        hc_map_put(arena, &locals->innermost, local->name, strlen(local->name), local->shadowed);
    }
    locals->scope = earlier;
}
