// Numbers and texts, looked up by name.
#pragma once

#include "base/arena.h"
#include "halocline/sim.h"

/// In the order of their names.
typedef HC_LIST(hc_named_value) hc_values;

/// NULL if there is none so named.
const hc_named_value *hc_values_find(const hc_values *values, const char *name);

/// 0 and "" stand for what is missing, or of the other kind.
double hc_values_number(const hc_values *values, const char *name);
const char *hc_values_text(const hc_values *values, const char *name);

/// These replace any value of the same name, borrow their strings, and raise.
void hc_values_put(hc_arena *arena, hc_values *values, hc_named_value value);
void hc_values_put_number(hc_arena *arena, hc_values *values, const char *name, double number);
void hc_values_put_text(hc_arena *arena, hc_values *values, const char *name, const char *text);
