// The compiler recurses as deeply as a model nests. Its limits suit a thread with the usual stack,
// but a host may call it on a much smaller one.
#pragma once

#include "lang/source.h"

/// Raises at `place` if the calling thread has little of its stack left.
void hc_check_stack(hc_arena *arena, hc_place place);
