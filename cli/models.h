// The bundled models, as `halocline models` shows them.
#pragma once

#include "halocline/halocline.h"

/// The text of the bundled model or library `name`, or NULL.
const char *model_text(const char *name);

/// Fills `err` for a name that is not bundled, suggesting the nearest.
hc_status unknown_model(const char *name, hc_error *err);

/// Prints each name on stdout, beside the comment that opens its text.
void print_models(void);
