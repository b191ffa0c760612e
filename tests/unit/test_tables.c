/* The table layer: what goes in comes out, and what does not fit a schema is refused. */
#include <glob.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "trace/stream.h"

#define OK(call) assert_int_equal(call, MT_OK)

typedef struct {
    int64_t rising, noisy;
    double real;
    int32_t small;
    uint32_t steady;
    uint16_t flags;
    uint8_t kind;
    const char *text;
} row;

static const mt_column columns[] = {
    MT_COLUMN(row, rising, "ns", ""),
    MT_COLUMN(row, noisy, "", ""),
    MT_COLUMN(row, real, "", "", .optional = true),
    MT_COLUMN(row, small, "", "", .min = -3, .max = 3, .optional = true, .fallback = -2),
    MT_COLUMN(row, steady, "", ""),
    MT_COLUMN(row, flags, "", ""),
    MT_COLUMN(row, kind, "", ""),
    MT_COLUMN(row, text, "", "", .optional = true),
};
static const mt_schema short_table = MT_SCHEMA("group/short", row, columns, "");
static const mt_schema long_table = {"long", "", sizeof(row), columns, MT_COUNT(columns) - 1,
                                     false};
static const mt_schema record = MT_SCHEMA("record", row, columns, "");
static const mt_format format = {"mpitally test file", 1};

static char directory[] = "tables-XXXXXX";

static row row_at(int64_t i)
{
    static const char *const texts[] = {"", "a", "a", "größer", "ab"};
    return (row){1000000007 * i,
                 (int64_t)(i * UINT64_C(0x9e3779b97f4a7c15)),
                 i / 4.0,
                 i % 7 - 3,
                 0xfffffff0 + i / (2 * MT_CHUNK_ROWS),
                 i * 13,
                 i,
                 texts[i % 5]};
}

static bool same_numbers(row a, row b)
{
    return a.rising == b.rising && a.noisy == b.noisy && a.real == b.real && a.small == b.small &&
           a.steady == b.steady && a.flags == b.flags && a.kind == b.kind;
}

static mt_writer *start_long(const char *path, const mt_schema *schema, int64_t count,
                             mt_file **file)
{
    mt_writer *writer;
    OK(mt_file_create(path, &format, NULL, file));
    OK(mt_writer_open(*file, schema, &writer));
    for (int64_t i = 0; i < count; i++) {
        row next = row_at(i);
        OK(mt_writer_append(writer, &next, 1));
    }
    return writer;
}

static mt_reader *reopen(mt_file **file, const char *path, const char *names)
{
    mt_reader *reader;
    OK(mt_file_commit(*file));
    OK(mt_file_open(path, &format, file));
    OK(mt_reader_open(*file, &long_table, names, &reader));
    return reader;
}

static void expect_rows(mt_file *file, const char *path, int64_t length)
{
    mt_reader *reader = reopen(&file, path, NULL);
    assert_int_equal(mt_reader_rows(reader), length);
    row rows[333];
    int64_t seen = 0;
    for (size_t count = 1; count > 0; seen += count) {
        OK(mt_reader_read(reader, rows, MT_COUNT(rows), &count));
        for (size_t i = 0; i < count; i++)
            assert_true(same_numbers(rows[i], row_at(seen + i)));
    }
    assert_int_equal(seen, length);
    mt_file_close(file);
    unlink(path);
}

static void round_trip(const char *path, int64_t length)
{
    mt_file *file;
    start_long(path, &long_table, length, &file);
    expect_rows(file, path, length);
}

static void long_tables_keep_their_rows_at_every_chunk_edge(void **state)
{
    (void)state;
    const int64_t lengths[] = {
        0, 1, 65, MT_CHUNK_ROWS - 1, MT_CHUNK_ROWS, MT_CHUNK_ROWS + 1, 4 * MT_CHUNK_ROWS};
    for (size_t i = 0; i < MT_COUNT(lengths); i++)
        round_trip("file", lengths[i]);
}

/* A digit is a chunk of equal rows, and a dot one of different rows. */
static const char REPEATS[] = "11.1212..2";

static row repeating_row_at(int64_t i)
{
    char chunk = REPEATS[i / MT_CHUNK_ROWS];
    return row_at(chunk == '.' ? i : chunk);
}

static void chunks_that_recur_are_read_right_whatever_came_between(void **state)
{
    (void)state;
    const int64_t length = (int64_t)strlen(REPEATS) * MT_CHUNK_ROWS;
    mt_file *file;
    mt_writer *writer = start_long("file", &long_table, 0, &file);
    for (int64_t i = 0; i < length; i++) {
        row next = repeating_row_at(i);
        OK(mt_writer_append(writer, &next, 1));
    }
    mt_reader *reader = reopen(&file, "file", NULL);
    for (int64_t i = 0; i < length; i++) {
        row found;
        size_t count;
        OK(mt_reader_read(reader, &found, 1, &count));
        assert_true(same_numbers(found, repeating_row_at(i)));
    }
    mt_file_close(file);
}

static void *round_trip_in_thread(void *path)
{
    round_trip(path, 3 * MT_CHUNK_ROWS + 5);
    return NULL;
}

static void threads_work_on_their_own_files(void **state)
{
    (void)state;
    char *paths[] = {"a", "b", "c"};
    pthread_t threads[MT_COUNT(paths)];
    for (size_t i = 0; i < MT_COUNT(paths); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, round_trip_in_thread, paths[i]), 0);
    for (size_t i = 0; i < MT_COUNT(paths); i++)
        assert_int_equal(pthread_join(threads[i], NULL), 0);
}

static void only_the_chosen_columns_are_read(void **state)
{
    (void)state;
    mt_file *file;
    start_long("file", &long_table, 25, &file);
    mt_reader *reader = reopen(&file, "file", "kind,rising");
    row rows[20] = {[19].noisy = 77};
    size_t count;
    OK(mt_reader_read(reader, rows, 20, &count));
    assert_int_equal(rows[19].rising, row_at(19).rising);
    assert_int_equal(rows[19].noisy, 77);
    OK(mt_reader_read(reader, rows, 20, &count));
    assert_int_equal(count, 5);
    assert_int_equal(rows[0].kind, 20);
    assert_int_equal(mt_reader_open(file, &long_table, "kind,risin", &reader), MT_ERR_INVALID);
    mt_file_close(file);
}

static void replaced_rows_change_and_their_neighbours_do_not(void **state)
{
    (void)state;
    enum { LENGTH = 3 * MT_CHUNK_ROWS + 1009 };
    const int64_t indices[] = {
        0, 5, MT_CHUNK_ROWS - 1, 2 * MT_CHUNK_ROWS, LENGTH - 1009, LENGTH - 300, LENGTH - 1};
    row rows[MT_COUNT(indices)];
    for (size_t i = 0; i < MT_COUNT(indices); i++)
        rows[i] = row_at(1000000 + i);
    mt_file *file;
    mt_writer *writer = start_long("file", &long_table, LENGTH, &file);
    OK(mt_writer_replace(writer, indices, rows, MT_COUNT(indices)));
    assert_int_equal(mt_writer_replace(writer, &(int64_t){LENGTH}, rows, 1), MT_ERR_INVALID);
    mt_reader *reader = reopen(&file, "file", NULL);
    for (size_t i = 0, next = 0, count; i < LENGTH; i++) {
        row found;
        OK(mt_reader_read(reader, &found, 1, &count));
        assert_true(same_numbers(found, indices[next] == (int64_t)i ? rows[next++] : row_at(i)));
    }
    mt_file_close(file);
}

static void chunks_encoded_elsewhere_mix_with_appended_rows(void **state)
{
    (void)state;
    static row rows[MT_CHUNK_ROWS];
    mt_file *file;
    mt_writer *writer = start_long("file", &long_table, 0, &file);
    for (int64_t chunk = 0; chunk < 3; chunk++) {
        void *bytes;
        size_t size;
        for (int64_t i = 0; i < MT_CHUNK_ROWS; i++)
            rows[i] = row_at(chunk * MT_CHUNK_ROWS + i);
        OK(mt_chunk_encode(&long_table, rows, &bytes, &size));
        assert_int_equal(mt_writer_append_chunk(writer, bytes, size - 1), MT_ERR_INVALID);
        OK(chunk == 1 ? mt_writer_append(writer, rows, MT_CHUNK_ROWS)
                      : mt_writer_append_chunk(writer, bytes, size));
        free(bytes);
    }
    expect_rows(file, "file", 3 * MT_CHUNK_ROWS);
}

static void short_tables_keep_their_rows(void **state)
{
    (void)state;
    const size_t lengths[] = {0, 3, 20000};
    for (size_t n = 0; n < MT_COUNT(lengths); n++) {
        MT_ARRAY(row) written = {0}, read;
        mt_text_pool *texts = NULL;
        mt_file *file;
        for (size_t i = 0; i < lengths[n]; i++)
            *mt_array_push(&written) = row_at(i);
        OK(mt_file_create("file", &format, NULL, &file));
        OK(mt_table_save(file, &short_table, &written));
        OK(mt_file_commit(file));
        OK(mt_file_open("file", &format, &file));
        OK(mt_table_load(file, &short_table, &texts, &read));
        assert_int_equal(read.count, lengths[n]);
        for (size_t i = 0; i < read.count; i++) {
            assert_true(same_numbers(read.rows[i], row_at(i)));
            assert_string_equal(read.rows[i].text, row_at(i).text);
        }
        mt_file_close(file);
        mt_pool_free(&texts);
        free(written.rows);
        free(read.rows);
    }
}

static void a_long_text_is_cut_between_characters(void **state)
{
    (void)state;
    static char text[MT_MAX_TEXT_BYTES + 10];
    memset(text, 'x', MT_MAX_TEXT_BYTES - 1);
    strcpy(text + MT_MAX_TEXT_BYTES - 1, "öö");
    mt_text_pool *texts = NULL;
    mt_file *file;
    row found;
    OK(mt_file_create("file", &format, NULL, &file));
    OK(mt_record_write(file, &record, &(row){.text = text}));
    OK(mt_file_commit(file));
    OK(mt_file_open("file", &format, &file));
    OK(mt_record_read(file, &record, &texts, &found));
    assert_int_equal(strlen(found.text), MT_MAX_TEXT_BYTES - 1);
    mt_file_close(file);
    mt_pool_free(&texts);
}

static void columns_that_an_older_file_lacks_get_their_fallback(void **state)
{
    (void)state;
    const mt_column old[] = {columns[0], columns[1], columns[4], columns[5], columns[6]};
    const mt_schema old_long = MT_SCHEMA("long", row, old, "");
    const mt_schema old_short = MT_SCHEMA("group/short", row, old, "");
    const mt_schema old_record = MT_SCHEMA("record", row, old, "");
    row found[3], first = row_at(0);
    MT_ARRAY(row) table;
    mt_text_pool *texts = NULL;
    mt_file *file;
    size_t count;
    start_long("file", &old_long, 1, &file);
    OK(mt_table_write(file, &old_short, &first, 1));
    OK(mt_record_write(file, &old_record, &first));
    OK(mt_reader_read(reopen(&file, "file", NULL), &found[0], 1, &count));
    OK(mt_record_read(file, &record, &texts, &found[1]));
    OK(mt_table_load(file, &short_table, &texts, &table));
    found[2] = table.rows[0];
    for (size_t i = 0; i < MT_COUNT(found); i++) {
        assert_int_equal(found[i].small, -2);
        assert_true(isnan(found[i].real));
        assert_int_equal(found[i].steady, first.steady);
    }
    assert_string_equal(found[2].text, "");
    free(table.rows);
    mt_file_close(file);
}

static void an_optional_table_is_absent_or_empty_as_it_was_written(void **state)
{
    (void)state;
    const mt_schema empty = MT_SCHEMA("empty", row, columns, "", .optional = true);
    const mt_schema absent = MT_SCHEMA("group/absent", row, columns, "", .optional = true);
    MT_ARRAY(row) table = {0};
    mt_file *file;
    OK(mt_file_create("file", &format, NULL, &file));
    OK(mt_table_save(file, &absent, &table));
    assert_true(mt_table_mark_measured(&table));
    OK(mt_table_save(file, &empty, &table));
    OK(mt_file_commit(file));
    free(table.rows);

    OK(mt_file_open("file", &format, &file));
    OK(mt_table_load(file, &absent, NULL, &table));
    assert_false(mt_table_is_measured(&table));
    OK(mt_table_load(file, &empty, NULL, &table));
    assert_true(mt_table_is_measured(&table) && table.count == 0);
    free(table.rows);
    row found;
    size_t count;
    mt_reader *reader;
    OK(mt_reader_open(file, &absent, NULL, &reader));
    OK(mt_reader_read(reader, &found, 1, &count));
    assert_int_equal(count, 0);
    OK(mt_record_read(file, &absent, NULL, &found));
    assert_int_equal(found.small, -2);
    assert_int_equal(mt_table_load(file, &short_table, NULL, &table), MT_ERR_CORRUPT);
    mt_file_close(file);
}

static void values_that_a_later_release_added_to_an_enum_are_passed_over(void **state)
{
    (void)state;
    static const char *const names[] = {"none", "one", "two", NULL};
    mt_column known[] = {columns[0], MT_COLUMN(row, kind, "", "", .names = names)};
    const mt_schema old_long = MT_SCHEMA("long", row, known, "");
    const mt_schema old_short = MT_SCHEMA("group/short", row, known, "");
    const mt_schema old_record = MT_SCHEMA("record", row, known, "");
    row rows[] = {row_at(3), row_at(2), row_at(200), row_at(1)};
    mt_file *file;
    start_long("file", &long_table, 4, &file);
    OK(mt_table_write(file, &short_table, rows, 4));
    OK(mt_record_write(file, &record, rows));
    mt_reader *reader = reopen(&file, "file", NULL);
    size_t count;
    OK(mt_reader_open(file, &old_long, NULL, &reader));
    OK(mt_reader_read(reader, rows, 4, &count));
    assert_true(rows[2].kind == 2 && rows[3].kind == 0 && rows[3].rising == row_at(3).rising);
    OK(mt_record_read(file, &old_record, NULL, &rows[2]));
    assert_int_equal(rows[2].kind, 0);

    MT_ARRAY(row) table;
    OK(mt_table_load(file, &old_short, NULL, &table));
    assert_true(table.count == 2 && table.rows[0].kind == 2 && table.rows[1].kind == 1);
    free(table.rows);
    known[1].unknown_is_zero = true;
    OK(mt_table_load(file, &old_short, NULL, &table));
    assert_true(table.count == 4 && table.rows[2].kind == 0 && table.rows[3].kind == 1);
    free(table.rows);
    mt_file_close(file);
}

static void an_unfinished_file_leaves_the_old_one_and_nothing_else(void **state)
{
    (void)state;
    mt_file *file;
    glob_t found;
    start_long("file", &long_table, 7, &file);
    OK(mt_file_commit(file));
    start_long("file", &long_table, 2 * MT_CHUNK_ROWS, &file);
    mt_file_close(file);
    assert_int_equal(glob("file?*", 0, NULL, &found), GLOB_NOMATCH);
    int64_t rows;
    OK(mt_file_open("file", &format, &file));
    OK(mt_file_rows(file, "long", &rows));
    assert_int_equal(rows, 7);
    mt_file_close(file);
}

static int enter_directory(void **state)
{
    (void)state;
    return !mkdtemp(directory) || chdir(directory);
}

static int leave_directory(void **state)
{
    (void)state;
    unlink("file");
    return chdir("..") || rmdir(directory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_tables_keep_their_rows_at_every_chunk_edge),
        cmocka_unit_test(chunks_that_recur_are_read_right_whatever_came_between),
        cmocka_unit_test(threads_work_on_their_own_files),
        cmocka_unit_test(only_the_chosen_columns_are_read),
        cmocka_unit_test(replaced_rows_change_and_their_neighbours_do_not),
        cmocka_unit_test(chunks_encoded_elsewhere_mix_with_appended_rows),
        cmocka_unit_test(short_tables_keep_their_rows),
        cmocka_unit_test(a_long_text_is_cut_between_characters),
        cmocka_unit_test(columns_that_an_older_file_lacks_get_their_fallback),
        cmocka_unit_test(an_optional_table_is_absent_or_empty_as_it_was_written),
        cmocka_unit_test(values_that_a_later_release_added_to_an_enum_are_passed_over),
        cmocka_unit_test(an_unfinished_file_leaves_the_old_one_and_nothing_else),
    };
    return cmocka_run_group_tests(tests, enter_directory, leave_directory);
}
