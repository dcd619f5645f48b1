// Our results must not depend on the caller's rounding or flushing.
#pragma once

#include <fenv.h>

#include "base/error.h"

static inline fenv_t hc_enter_default_arithmetic(void)
{
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    return callers;
}

/// Restores the caller's, and passes `status` on.
static inline hc_status hc_leave_arithmetic(const fenv_t *callers, hc_status status)
{
    fesetenv(callers);
    return status;
}
