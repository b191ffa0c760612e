/* A libFuzzer target for the readers of rank files and job.h5, and the merge behind them.
 *
 * An input that begins as an HDF5 file is read as it is. Checksums stop most changes to those, so
 * any other input is a list of edits, which HDF5 itself makes to a file of a sound run. Start it in
 * a directory whose folders runs/0, runs/1, ... each hold two ranks and their job.h5. */
#include <hdf5.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/rows.h"
#include "model/merge.h"
#include "model/rank_metrics.h"
#include "model/store.h"

enum { MAX_RUNS = 8, MAX_EDITS = 12, MAX_FILE_BYTES = 1 << 20 };

static const char *const names[] = {"rank-000000.h5", "rank-000001.h5", "job.h5"};
enum { JOB_FILE = 2, FILE_COUNT };

typedef struct {
    size_t size;
    char bytes[MAX_FILE_BYTES];
} image;

static image runs[MAX_RUNS][FILE_COUNT];
static size_t run_count;

typedef struct {
    uint8_t object, inner, action, column, how, row[3];
    int64_t value;
} edit;

enum { REMOVE, RESIZE, ACTIONS = 12 /* the others set a value */ };

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The merge does without the process that clears up after a kill, which ASan makes slow to start.
 */
pid_t fork(void)
{
    return -1;
}

/* HDF5 itself loses a little memory on a header that fails its checksum. Handles that a reader
 * leaves open are counted instead. */
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
    return "leak:libhdf5";
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    mkdir("work", 0700);
    for (; run_count < MAX_RUNS; run_count++)
        for (int i = 0; i < FILE_COUNT; i++) {
            char path[64];
            snprintf(path, sizeof path, "runs/%zu/%s", run_count, names[i]);
            FILE *file = fopen(path, "r");
            if (!file)
                return run_count ? 0 : (perror(path), abort(), 1);
            runs[run_count][i].size = fread(runs[run_count][i].bytes, 1, MAX_FILE_BYTES, file);
            fclose(file);
        }
    return 0;
}

static const char *put_file(int which, const void *bytes, size_t size)
{
    static char path[64];
    snprintf(path, sizeof path, "work/%s", names[which]);
    unlink(path);
    FILE *file = fopen(path, "w");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
        abort();
    return path;
}

/* Most values that a reader lets pass are small, near the old one, or at the end of a range. */
static void change_value(char *field, size_t width, const edit *change)
{
    uint64_t old = 0, value = (uint64_t)change->value;
    memcpy(&old, field, MIN(width, sizeof old));
    uint64_t power = (UINT64_C(1) << value % 64) - (value >> 8 & 1);
    uint64_t choices[] = {value % 24 - 4, old + (uint64_t)(int16_t)value, power, -power, value};
    memcpy(field, &choices[change->how % MT_COUNT(choices)], MIN(width, sizeof old));
}

static void edit_attribute(hid_t object, const edit *change)
{
    if (change->action % ACTIONS == REMOVE) {
        H5Adelete_by_idx(object, ".", H5_INDEX_NAME, H5_ITER_INC, change->column % 40, H5P_DEFAULT);
        return;
    }
    char name[64] = "", value[MT_MAX_TEXT_BYTES];
    H5Aget_name_by_idx(object, ".", H5_INDEX_NAME, H5_ITER_INC, change->column % 40, name,
                       sizeof name, H5P_DEFAULT);
    hid_t attribute = H5Aopen(object, name, H5P_DEFAULT), type = H5Aget_type(attribute);
    if (H5Aread(attribute, type, value) >= 0) {
        change_value(value, H5Tget_size(type), change);
        H5Awrite(attribute, type, value);
    }
    H5Tclose(type);
    H5Aclose(attribute);
}

/* The table gets another length, and repeats its rows to fill it. */
static void resize(hid_t parent, const char *name, hid_t type, const char *rows, size_t count,
                   hsize_t length)
{
    size_t width = H5Tget_size(type);
    char *made = calloc(length + 1, width);
    for (size_t i = 0; count > 0 && i < length; i++)
        memcpy(made + i * width, rows + i % count * width, width);
    H5Ldelete(parent, name, H5P_DEFAULT);
    hid_t space = H5Screate_simple(1, &length, NULL);
    hid_t dataset = H5Dcreate2(parent, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, made);
    H5Dclose(dataset);
    H5Sclose(space);
    free(made);
}

static void edit_dataset(hid_t parent, const char *name, hid_t dataset, const edit *change)
{
    hid_t type = H5Dget_type(dataset), space = H5Dget_space(dataset);
    size_t count = (size_t)H5Sget_simple_extent_npoints(space), width = H5Tget_size(type);
    char *rows = calloc(count + 1, width);
    H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, rows);
    if (change->action % ACTIONS == RESIZE) {
        resize(parent, name, type, rows, count, change->row[0] % 8);
    } else if (count > 0) {
        char *field = rows + (change->row[0] | change->row[1] << 8) % count * width;
        if (H5Tget_class(type) == H5T_COMPOUND) {
            unsigned column = change->column % (unsigned)H5Tget_nmembers(type);
            hid_t member = H5Tget_member_type(type, column);
            field += H5Tget_member_offset(type, column);
            width = H5Tget_size(member);
            H5Tclose(member);
        }
        change_value(field, width, change);
        H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, rows);
    }
    free(rows);
    H5Sclose(space);
    H5Tclose(type);
}

/* A number past the group's members means its attributes. */
static void edit_group(hid_t group, unsigned number, const edit *change)
{
    H5G_info_t about;
    char name[64];
    H5Gget_info(group, &about);
    if (H5Lget_name_by_idx(group, ".", H5_INDEX_NAME, H5_ITER_INC,
                           number % (about.nlinks + about.nlinks / 4 + 1), name, sizeof name,
                           H5P_DEFAULT) < 0) {
        edit_attribute(group, change);
        return;
    }
    hid_t object = H5Oopen(group, name, H5P_DEFAULT);
    if (change->action == REMOVE)
        H5Ldelete(group, name, H5P_DEFAULT);
    else if (H5Iget_type(object) == H5I_GROUP)
        edit_group(object, change->inner, change);
    else
        edit_dataset(group, name, object, change);
    H5Oclose(object);
}

static void read_stream(mt_file *file, const mt_schema *schema)
{
    static int64_t rows[4096];
    mt_reader *reader;
    size_t count = 1;
    if (mt_reader_open(file, schema, NULL, &reader) == MT_OK)
        while (count > 0 &&
               mt_reader_read(reader, rows, sizeof rows / schema->row_size, &count) == MT_OK)
            ;
}

static bool read_rank(const char *path)
{
    mt_file *file;
    mt_profile profile;
    if (mt_rank_open(path, &file, &profile) != MT_OK)
        return false;
    bool is_sound = mt_rank_read_tables(file, &profile) == MT_OK;
    for (int i = 0; is_sound && i < MT_STREAM_COUNT; i++)
        read_stream(file, &mt_rank_streams[i]);
    mt_file_close(file);
    mt_profile_free(&profile);
    return is_sound;
}

static bool read_job(const char *path)
{
    mt_job job;
    mt_file *file;
    mt_rank_metrics_list metrics;
    if (mt_job_load(path, &job) != MT_OK)
        return false;
    if (mt_rank_metrics_make(&job, &metrics) == MT_OK)
        free(metrics.rows);
    mt_job_close(&job);
    if (mt_file_open(path, &mt_job_format, &file) == MT_OK)
        read_stream(file, &mt_message_schema);
    mt_file_close(file);
    return true;
}

/* Whatever the merge writes must open again. */
static void merge(void)
{
    mt_job job;
    mt_team team = mt_team_alone(1);
    if (mt_job_merge(&team, "work", NULL, MT_SAVE_ALWAYS, &job) == MT_OK && !read_job(job.path)) {
        mt_say("%s", mt_error_text());
        abort();
    }
    mt_job_close(&job);
}

static void read_edited(const uint8_t *data, size_t size)
{
    const image *run = runs[data[0] % run_count];
    int which = data[1] % FILE_COUNT;
    const char *path = put_file(which, run[which].bytes, run[which].size);
    hid_t file = H5Fopen(path, H5F_ACC_RDWR, H5P_DEFAULT);
    for (size_t i = 0; i < MIN((size - 2) / sizeof(edit), MAX_EDITS); i++) {
        edit change;
        memcpy(&change, data + 2 + i * sizeof change, sizeof change);
        edit_group(file, change.object, &change);
    }
    H5Fclose(file);
    if (which == JOB_FILE) {
        read_job(path);
    } else if (read_rank(path)) {
        put_file(!which, run[!which].bytes, run[!which].size);
        merge();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size >= 4 && memcmp(data, MT_HDF5_SIGNATURE, 4) == 0) {
        const char *path = put_file(JOB_FILE, data, size);
        read_rank(path);
        read_job(path);
    } else if (size >= 2) {
        read_edited(data, size);
    }
    if (H5Fget_obj_count(H5F_OBJ_ALL,
                         H5F_OBJ_FILE | H5F_OBJ_GROUP | H5F_OBJ_DATASET | H5F_OBJ_ATTR) > 0)
        abort();
    return 0;
}
