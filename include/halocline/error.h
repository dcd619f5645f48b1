// How Halocline reports failure. The library never prints or exits.
#ifndef HALOCLINE_ERROR_H
#define HALOCLINE_ERROR_H

/// The values are also the command's exit statuses.
typedef enum hc_status {
    HC_OK = 0,
    HC_FAILED = 1, ///< the run failed: blow-up, memory, disk, device
    HC_INVALID = 2 ///< the model, an option or an input file is wrong
} hc_status;

/// Filled by a call that fails. A collective call leaves the same on every rank.
typedef struct hc_error {
    hc_status status;
    char message[2048]; ///< for people; may span lines, and has no final newline
} hc_error;

#endif
