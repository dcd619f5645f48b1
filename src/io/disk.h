// Writing files so that a crash or a full disk never leaves half of one. Not collective.
#pragma once

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

#include "base/text.h"

typedef struct {
    char text[PATH_MAX];
} hc_path;

/// Fails if `folder`/`name` is longer than the system allows.
hc_status hc_path_join(const char *folder, const char *name, hc_path *path, hc_error *err);

/// Words the failure whose errno is `number`; HC_OK if that is 0.
hc_status hc_write_outcome(const char *path, int number, hc_error *err);

/// Returns once all that this node has written to the file is on the disk.
hc_status hc_file_sync(const char *path, hc_error *err);

hc_status hc_file_rename(const char *from, const char *to, hc_error *err);

/// Ends the name of a file that is still being written: NAME.PID.partial.
#define HC_DRAFT_SUFFIX ".partial"

/// Creates the file that is to become `path`, with `count` of `bytes` at its start and disk space
/// set aside for `reserved` in all. Leaves nothing behind on failure.
hc_status hc_draft_create(const char *path, const void *bytes, size_t count, int64_t reserved,
                          hc_path *draft, hc_error *err);

/// Writes `count` of `bytes` at `offset` in the draft of `path`.
hc_status hc_draft_write(const hc_path *draft, const char *path, const void *bytes, size_t count,
                         int64_t offset, hc_error *err);

/// Makes `draft` durable and gives it its name; or, failing that, removes it.
hc_status hc_draft_publish(const hc_path *draft, const char *path, hc_error *err);

/// A text file that grows by entries, in constant time each, and is complete after every one:
/// a new entry goes over the footer and brings the footer with it. Starts zeroed.
typedef struct {
    hc_path path;
    const char *footer; ///< NULL while closed
    int descriptor;
    int64_t length; ///< without the footer
} hc_journal;

/// Fails if the file exists. `footer` must outlive the journal.
hc_status hc_journal_create(hc_journal *journal, const char *folder, const char *name,
                            const char *footer, hc_error *err);

/// Cuts a file without a footer to `length` bytes, and goes on from there.
hc_status hc_journal_reopen(hc_journal *journal, const hc_path *path, int64_t length,
                            hc_error *err);

/// Adds `entry`, and empties it. On failure the file is as it was, or gone if it had no entries.
hc_status hc_journal_add(hc_journal *journal, hc_text *entry, hc_error *err);

/// Reports the failures that network file systems hold back until now. Accepts a closed journal.
hc_status hc_journal_close(hc_journal *journal, hc_error *err);

/// Fails as a write would if a file may not grow to `bytes`, where a write would raise a signal.
hc_status hc_check_file_size(const char *path, int64_t bytes, hc_error *err);
