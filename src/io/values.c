#include "io/values.h"

#include <string.h>

// Where a value so named is, or belongs.
static int position_of(const hc_values *values, const char *name)
{
    int lo = 0, hi = values->count;
    while (lo < hi) {
        const int middle = lo + (hi - lo) / 2;
        if (strcmp(values->items[middle].name, name) < 0)
            lo = middle + 1;
        else
            hi = middle;
    }
    return lo;
}

const hc_named_value *hc_values_find(const hc_values *values, const char *name)
{
    const int position = position_of(values, name);
    const bool found = position < values->count && !strcmp(values->items[position].name, name);
    return found ? &values->items[position] : NULL;
}

double hc_values_number(const hc_values *values, const char *name)
{
    const hc_named_value *value = hc_values_find(values, name);
    return value ? value->number : 0;
}

const char *hc_values_text(const hc_values *values, const char *name)
{
    const hc_named_value *value = hc_values_find(values, name);
    return value && value->text ? value->text : "";
}

void hc_values_put(hc_arena *arena, hc_values *values, hc_named_value value)
{
    const int position = position_of(values, value.name);
    if (!hc_values_find(values, value.name)) {
        const int later = HC_PUSH(arena, *values, value) - position;
        memmove(values->items + position + 1, values->items + position, later * sizeof value);
    }
    values->items[position] = value;
}

void hc_values_put_number(hc_arena *arena, hc_values *values, const char *name, double number)
{
    hc_values_put(arena, values, (hc_named_value){name, number});
}

void hc_values_put_text(hc_arena *arena, hc_values *values, const char *name, const char *text)
{
    hc_values_put(arena, values, (hc_named_value){name, .text = text});
}
