#include "runtime/unwind/python_lines.h"

/* Pairs of steps, in bytes and in lines, to where a line starts. */
static int64_t by_starts(mt_bytes *table, int64_t offset)
{
    int64_t line = 0;
    while (mt_bytes_remain(table) && (offset -= (int64_t)mt_bytes_unsigned(table, 1)) >= 0)
        line += mt_bytes_signed(table, 1);
    return line;
}

/* Pairs of a range's length and its step in lines. */
static int64_t by_ranges(mt_bytes *table, int64_t offset)
{
    enum { NO_LINE = -128 };
    int64_t line = 0;
    while (mt_bytes_remain(table) && offset >= 0) {
        offset -= (int64_t)mt_bytes_unsigned(table, 1);
        int64_t step = mt_bytes_signed(table, 1);
        line += step == NO_LINE ? 0 : step;
    }
    return line;
}

/* Six bits a byte, lowest first, and the sign in the very lowest. */
static int64_t read_step(mt_bytes *table)
{
    uint64_t value = 0, byte = 64;
    for (int shift = 0; byte & 64 && shift < 32; shift += 6)
        value |= ((byte = mt_bytes_unsigned(table, 1)) & 63) << shift;
    return value & 1 ? -(int64_t)(value >> 1) : (int64_t)(value >> 1);
}

/* An entry's first byte alone has the top bit. It holds a kind, and a length in instructions. */
static int64_t by_locations(mt_bytes *table, int64_t offset)
{
    enum { SAME_LINE = 10, NO_COLUMNS = 13, LONG_FORM = 14 };
    int64_t line = 0;
    while (mt_bytes_remain(table) && offset >= 0) {
        int64_t byte = (int64_t)mt_bytes_unsigned(table, 1), kind = byte >> 3 & 15;
        if (!(byte & 0x80))
            continue;
        offset -= 2 * ((byte & 7) + 1);
        if (kind == NO_COLUMNS || kind == LONG_FORM)
            line += read_step(table);
        else if (kind >= SAME_LINE && kind < NO_COLUMNS)
            line += kind - SAME_LINE;
    }
    return line;
}

int64_t mt_python_lines_after_first(int minor, mt_bytes table, int64_t offset)
{
    if (minor < 10)
        return by_starts(&table, offset);
    return minor == 10 ? by_ranges(&table, offset) : by_locations(&table, offset);
}
