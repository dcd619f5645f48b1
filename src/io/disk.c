#include "io/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/write.h"

hc_status hc_write_outcome(const char *path, int number, hc_error *err)
{
    if (!number) return HC_OK;
    return hc_fail(err, HC_FAILED, "cannot write %s: %s", path, strerror(number));
}

hc_status hc_path_join(const char *folder, const char *name, hc_path *path, hc_error *err)
{
    if (snprintf(path->text, sizeof path->text, "%s/%s", folder, name) < PATH_MAX) return HC_OK;
    return hc_write_outcome(name, ENAMETOOLONG, err);
}

hc_status hc_check_file_size(const char *path, int64_t bytes, hc_error *err)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) || (rlim_t)bytes <= limit.rlim_cur) return HC_OK;
    return hc_fail(err, HC_FAILED, "cannot write %s: files are limited to %s; raise `ulimit -f`",
                   path, hc_format_bytes((double)limit.rlim_cur).text);
}

static int create(const char *path)
{
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

hc_status hc_draft_create(const char *path, const void *bytes, size_t count, int64_t reserved,
                          hc_path *draft, hc_error *err)
{
    HC_TRY(hc_check_file_size(path, reserved, err));
    // Open MPI names a semaphore after the file, so the name must differ between jobs.
    if (snprintf(draft->text, PATH_MAX, "%s.%d" HC_DRAFT_SUFFIX, path, (int)getpid()) >= PATH_MAX)
        return hc_write_outcome(path, ENAMETOOLONG, err);
    unlink(draft->text); // in a container, a killed run may have had the same number
    const int descriptor = create(draft->text);
    if (descriptor < 0) return hc_write_outcome(path, errno, err);

    int number = hc_write_at(descriptor, bytes, count, 0);
    // Not posix_fallocate(), which writes to every block where space cannot be reserved.
    while (!number && reserved && fallocate(descriptor, 0, 0, reserved) && errno != EOPNOTSUPP)
        if (errno != EINTR) number = errno;
    if (close(descriptor) && !number) number = errno;
    if (!number) return HC_OK;
    unlink(draft->text);
    return hc_write_outcome(path, number, err);
}

hc_status hc_draft_write(const hc_path *draft, const char *path, const void *bytes, size_t count,
                         int64_t offset, hc_error *err)
{
    HC_TRY(hc_check_file_size(path, offset + (int64_t)count, err));
    const int descriptor = open(draft->text, O_WRONLY | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0) return hc_write_outcome(path, errno, err);
    int number = hc_write_at(descriptor, bytes, count, offset);
    if (close(descriptor) && !number) number = errno;
    return hc_write_outcome(path, number, err);
}

static int sync_path(const char *path)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return errno;
    const int number = fsync(descriptor) ? errno : 0;
    close(descriptor);
    return number;
}

hc_status hc_file_sync(const char *path, hc_error *err)
{
    return hc_write_outcome(path, sync_path(path), err);
}

hc_status hc_file_rename(const char *from, const char *to, hc_error *err)
{
    return hc_write_outcome(to, rename(from, to) ? errno : 0, err);
}

hc_status hc_draft_publish(const hc_path *draft, const char *path, hc_error *err)
{
    int number = sync_path(draft->text);
    if (!number && rename(draft->text, path)) number = errno;
    if (number) {
        unlink(draft->text);
        return hc_write_outcome(path, number, err);
    }
    // Some file systems cannot sync a folder, and the file is whole either way.
    hc_path folder = *draft;
    sync_path(dirname(folder.text));
    return HC_OK;
}

hc_status hc_journal_create(hc_journal *journal, const char *folder, const char *name,
                            const char *footer, hc_error *err)
{
    *journal = (hc_journal){0};
    HC_TRY(hc_path_join(folder, name, &journal->path, err));
    journal->descriptor = create(journal->path.text);
    if (journal->descriptor < 0) return hc_write_outcome(journal->path.text, errno, err);
    journal->footer = footer;
    return HC_OK;
}

hc_status hc_journal_reopen(hc_journal *journal, const hc_path *path, int64_t length, hc_error *err)
{
    *journal = (hc_journal){.path = *path, .length = length};
    journal->descriptor = open(path->text, O_WRONLY | O_NOFOLLOW | O_CLOEXEC);
    if (journal->descriptor < 0) return hc_write_outcome(path->text, errno, err);
    journal->footer = "";
    return hc_write_outcome(path->text, ftruncate(journal->descriptor, length) ? errno : 0, err);
}

// The footer goes back into space that the file already has, so this works on a full disk.
static void undo_entry(const hc_journal *journal)
{
    const size_t footer_bytes = strlen(journal->footer);
    if (journal->length == 0)
        unlink(journal->path.text);
    else if (ftruncate(journal->descriptor, journal->length + (off_t)footer_bytes) == 0)
        hc_write_at(journal->descriptor, journal->footer, footer_bytes, journal->length);
}

hc_status hc_journal_add(hc_journal *journal, hc_text *entry, hc_error *err)
{
    const size_t entry_bytes = entry->length, bytes = entry_bytes + strlen(journal->footer);
    hc_text_add(entry, "%s", journal->footer);
    char *text;
    hc_status status = hc_text_finish(entry, &text, err);
    if (!status)
        status = hc_check_file_size(journal->path.text, journal->length + (int64_t)bytes, err);
    const int number = status ? 0 : hc_write_at(journal->descriptor, text, bytes, journal->length);
    free(text);
    if (number) status = hc_write_outcome(journal->path.text, number, err);
    if (status)
        undo_entry(journal);
    else
        journal->length += (int64_t)entry_bytes;
    return status;
}

hc_status hc_journal_close(hc_journal *journal, hc_error *err)
{
    if (!journal->footer) return HC_OK;
    journal->footer = NULL;
    return close(journal->descriptor) ? hc_write_outcome(journal->path.text, errno, err) : HC_OK;
}
