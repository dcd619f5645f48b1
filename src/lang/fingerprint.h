// Telling whether the top-level statements would still give a field or a scalar the same value.
#pragma once

#include "lang/model.h"

/// Keeps what the fingerprints are taken of, before a plan rewrites it.
void hc_remember_start(hc_model *model);

/// A hash of how each field's and then each scalar's first value is worked out, with the present
/// parameters and with `dt` as that before the start. It serves between two compilations of one
/// model too: values that differ have different hashes. Raises.
uint64_t *hc_fingerprint_start(const hc_model *model, double dt, hc_arena *arena);
