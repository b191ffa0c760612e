#include "runtime/helper/log/writer.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/clock.h"
#include "log/job.h"
#include "runtime/helper/log/folder.h"

/* How far apart a job's nodes may seem to start, with clocks that differ. */
enum { START_SPREAD_SECONDS = 300, MOST_NAMESAKES = 1000 };

/* Without locks, as on some Lustre mounts, appending is still safe, and at worst the count of ended
 * ranks falls short. The log then stays unfinished. */
static void lock_to_write(int file, short type)
{
    fcntl(file, F_OFD_SETLKW,
          &(struct flock){.l_type = type, .l_start = MT_LOG_LOCK_TO_WRITE, .l_len = 1});
}

static bool write_header(int file, mt_log_header *header)
{
    mt_log_header_seal(header);
    return pwrite(file, header, sizeof *header, 0) == sizeof *header;
}

static bool start_file(int file, char *const *job, int64_t start_epoch_ns)
{
    mt_log_header header = {.world_size = (int32_t)strtol(job[MT_LOG_WORLD_SIZE], NULL, 10),
                            .made_epoch_ns = start_epoch_ns};
    snprintf(header.job_id, sizeof header.job_id, "%s", job[MT_LOG_JOB_ID]);
    snprintf(header.step, sizeof header.step, "%s", job[MT_LOG_STEP]);
    return write_header(file, &header);
}

/* Launchers use their ids again. */
static bool is_of_this_job(int file, char *const *job, int64_t start_epoch_ns)
{
    mt_log_header header;
    return mt_log_header_read(file, &header) == MT_OK && !header.is_finished &&
           header.ended_ranks < header.world_size &&
           llabs(header.made_epoch_ns - start_epoch_ns) < START_SPREAD_SECONDS * MT_NS_PER_SECOND &&
           (strcmp(job[MT_LOG_SPREAD], MT_LOG_ONE_NODE) != 0 || mt_log_has_helpers(file));
}

static void name_log(char *const *job, int number, char name[NAME_MAX])
{
    int length = snprintf(name, NAME_MAX, "%.64s%s%.16s", job[MT_LOG_JOB_ID],
                          *job[MT_LOG_STEP] ? "." : "", job[MT_LOG_STEP]);
    for (char *letter = name; *letter; letter++)
        if (!isalnum((unsigned char)*letter) && (*letter != '.' || letter == name))
            *letter = '_';
    snprintf(name + length, NAME_MAX - (size_t)length,
             number ? "-%.32s.%d" MT_LOG_SUFFIX : "-%.32s" MT_LOG_SUFFIX, job[MT_LOG_KEY], number);
}

/* MT_ERR_CONFLICT if the file is another job's. */
static mt_status join(mt_log_writer *writer, char *const *job, int64_t start_epoch_ns)
{
    struct stat about;
    lock_to_write(writer->file, F_WRLCK);
    mt_status status = MT_ERR_CONFLICT;
    if (fstat(writer->file, &about) == 0 && about.st_size == 0)
        status = start_file(writer->file, job, start_epoch_ns) ? MT_OK : MT_ERR_SYSTEM;
    else if (is_of_this_job(writer->file, job, start_epoch_ns))
        status = MT_OK;
    struct flock life = {.l_type = F_RDLCK, .l_start = MT_LOG_LOCK_OF_HELPERS, .l_len = 1};
    writer->is_locked = status == MT_OK && fcntl(writer->file, F_OFD_SETLK, &life) == 0;
    lock_to_write(writer->file, F_UNLCK);
    return status;
}

/* Takes over `day`. With a mode of 0 it makes no file. */
static bool open_in(mt_log_writer *writer, int day, mode_t mode, char *const *job,
                    int64_t start_epoch_ns)
{
    if (day < 0)
        return false;
    mt_status status = MT_ERR_CONFLICT;
    for (int number = 0; status == MT_ERR_CONFLICT && number < MOST_NAMESAKES; number++) {
        char name[NAME_MAX];
        name_log(job, number, name);
        snprintf(writer->path, sizeof writer->path, "/proc/%d/fd/%d/%s", getpid(), day, name);
        writer->file =
            openat(day, name, O_RDWR | O_NOFOLLOW | O_CLOEXEC | (mode ? O_CREAT : 0), mode);
        if (writer->file < 0)
            break;
        status = join(writer, job, start_epoch_ns);
        if (status == MT_OK)
            return true;
        close(writer->file);
        if (status == MT_ERR_SYSTEM)
            unlinkat(day, name, 0); /* the disk is full */
    }
    close(day);
    return false;
}

/* Around midnight, another node may have started on another day. */
bool mt_log_writer_open(mt_log_writer *writer, char *const *job, int64_t start_epoch_ns)
{
    mt_log_folder folder;
    *writer = (mt_log_writer){0};
    if (getrandom(&writer->id, sizeof writer->id, 0) != sizeof writer->id ||
        !mt_log_folder_open(job[MT_LOG_DIRECTORY], &folder))
        return false;
    time_t start = start_epoch_ns / MT_NS_PER_SECOND;
    bool is_open = false;
    for (int side = -1; side <= 1 && !is_open; side += 2)
        is_open = open_in(
            writer, mt_log_folder_open_day(&folder, start + side * START_SPREAD_SECONDS, false), 0,
            job, start_epoch_ns);
    if (!is_open)
        is_open = open_in(writer, mt_log_folder_open_day(&folder, start, true), folder.file_mode,
                          job, start_epoch_ns);
    close(folder.descriptor);
    return is_open;
}

/* Returns the offset, or 0. */
static uint64_t append(int file, const struct iovec parts[3])
{
    size_t bytes = parts[0].iov_len + parts[1].iov_len + parts[2].iov_len;
    bool is_written =
        fcntl(file, F_SETFL, O_APPEND) == 0 && writev(file, parts, 3) == (ssize_t)bytes;
    off_t end = lseek(file, 0, SEEK_CUR);
    return fcntl(file, F_SETFL, 0) == 0 && is_written && end > 0 ? (uint64_t)end - bytes : 0;
}

/* A new room is half as large again as the snapshot, so the abandoned ones stay a bounded share. */
static bool put_in_new_room(mt_log_writer *writer, struct iovec parts[3])
{
    parts[2].iov_len = parts[1].iov_len / 2;
    parts[2].iov_base = calloc(1, parts[2].iov_len + 1);
    uint64_t offset = parts[2].iov_base ? append(writer->file, parts) : 0;
    free(parts[2].iov_base);
    if (!offset)
        return false;
    writer->rooms[writer->snapshots % 2].offset = offset;
    writer->rooms[writer->snapshots % 2].bytes = parts[1].iov_len + parts[2].iov_len;
    return true;
}

bool mt_log_writer_put(mt_log_writer *writer, const void *body, size_t bytes)
{
    mt_log_segment head = {
        .type = MT_LOG_SNAPSHOT, .number = writer->snapshots, .writer = writer->id, .bytes = bytes};
    mt_log_segment_seal(&head, body);
    struct iovec parts[3] = {{&head, sizeof head}, {(void *)body, bytes}};
    off_t offset = (off_t)writer->rooms[writer->snapshots % 2].offset;
    lock_to_write(writer->file, F_WRLCK);
    bool is_written =
        bytes <= writer->rooms[writer->snapshots % 2].bytes
            ? pwritev(writer->file, parts, 2, offset) == (ssize_t)(sizeof head + bytes)
            : put_in_new_room(writer, parts);
    lock_to_write(writer->file, F_UNLCK);
    writer->snapshots += is_written;
    return is_written;
}

bool mt_log_writer_count_ended(mt_log_writer *writer, int ranks)
{
    mt_log_header header;
    lock_to_write(writer->file, F_WRLCK);
    bool is_counted = mt_log_header_read(writer->file, &header) == MT_OK;
    header.ended_ranks += ranks;
    is_counted = is_counted && write_header(writer->file, &header);
    lock_to_write(writer->file, F_UNLCK);
    return is_counted && header.ended_ranks >= header.world_size;
}
