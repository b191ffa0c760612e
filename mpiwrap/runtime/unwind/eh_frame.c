#include "runtime/unwind/eh_frame.h"

#include <sys/param.h>

#include "runtime/unwind/memory.h"

/* DW_EH_PE_*: how an address is written. */
enum { FORMAT = 0x0f, ULEB = 0x01, SIGNED = 0x08, RELATIVE_TO = 0x70, ITS_PLACE = 0x10 };
enum { TABLE_ENCODING = 0x3b }; /* four signed bytes, from the head */

/* A copy of one record. A longer one still serves for the function's beginning. */
typedef struct {
    mt_bytes bytes;
    uintptr_t shift; /* from the copy to memory */
} record;

static uintptr_t read_address(record *from, unsigned encoding)
{
    uintptr_t place = (uintptr_t)from->bytes.at + from->shift, value;
    unsigned format = encoding & FORMAT & ~(unsigned)SIGNED;
    unsigned size = format == 2 ? 2 : format == 3 ? 4 : 8;
    if (encoding & SIGNED)
        value = (uintptr_t)(format == ULEB ? mt_bytes_sleb(&from->bytes)
                                           : mt_bytes_signed(&from->bytes, size));
    else
        value =
            format == ULEB ? mt_bytes_uleb(&from->bytes) : mt_bytes_unsigned(&from->bytes, size);
    return (encoding & RELATIVE_TO) == ITS_PLACE ? value + place : value;
}

static record copy_of(uintptr_t address, uint8_t *buffer, size_t bytes)
{
    bool is_read = mt_memory_read(address, buffer, bytes);
    return (record){{buffer, buffer + (is_read ? bytes : 0), !is_read},
                    address - (uintptr_t)buffer};
}

static record read_record(uintptr_t address, uint8_t *buffer, size_t size)
{
    uint32_t length = 0;
    mt_memory_read(address, &length, sizeof length);
    return copy_of(address + sizeof length, buffer, MIN(length, size));
}

/* The last entry of the head's sorted table that starts at or before the address, or 0. */
static uintptr_t search(uintptr_t head, uintptr_t address)
{
    uint8_t buffer[20];
    record from = copy_of(head, buffer, sizeof buffer);
    mt_bytes_take(&from.bytes, 4);
    if (from.bytes.failed || buffer[0] != 1 || buffer[3] != TABLE_ENCODING)
        return 0;
    read_address(&from, buffer[1]);
    uintptr_t high = read_address(&from, buffer[2]), found = 0;
    uintptr_t table = (uintptr_t)from.bytes.at + from.shift;
    for (uintptr_t low = 0; low < high;) {
        int32_t row[2];
        uintptr_t middle = low + (high - low) / 2;
        if (!mt_memory_read(table + middle * sizeof row, row, sizeof row))
            return 0;
        if (head + (uintptr_t)(intptr_t)row[0] <= address) {
            found = head + (uintptr_t)(intptr_t)row[1];
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return found;
}

typedef struct {
    bool has_extras;
    unsigned encoding;
} entry_format;

static void read_extras(record *common, const uint8_t *letters, mt_unwind_entry *entry,
                        entry_format *format)
{
    record extras = {mt_bytes_take(&common->bytes, mt_bytes_uleb(&common->bytes)), common->shift};
    for (; *letters; letters++) {
        if (*letters == 'R')
            format->encoding = (unsigned)mt_bytes_unsigned(&extras.bytes, 1);
        else if (*letters == 'P')
            read_address(&extras, (unsigned)mt_bytes_unsigned(&extras.bytes, 1));
        else if (*letters == 'L')
            mt_bytes_take(&extras.bytes, 1);
        entry->is_signal_frame |= *letters == 'S';
    }
}

static bool read_common(uintptr_t address, mt_unwind_entry *entry, entry_format *format)
{
    static uint8_t buffer[1024];
    record common = read_record(address, buffer, sizeof buffer);
    uint64_t id = mt_bytes_unsigned(&common.bytes, 4),
             version = mt_bytes_unsigned(&common.bytes, 1);
    const uint8_t *letters = common.bytes.at;
    while (mt_bytes_unsigned(&common.bytes, 1))
        continue;
    if (id || common.bytes.failed || (*letters && *letters != 'z'))
        return false;
    entry->code_unit = mt_bytes_uleb(&common.bytes);
    entry->data_unit = mt_bytes_sleb(&common.bytes);
    entry->return_column =
        version == 1 ? mt_bytes_unsigned(&common.bytes, 1) : mt_bytes_uleb(&common.bytes);
    format->has_extras = *letters;
    if (format->has_extras)
        read_extras(&common, letters + 1, entry, format);
    entry->common = common.bytes;
    return !common.bytes.failed;
}

bool mt_eh_frame_find(uintptr_t head, uintptr_t address, mt_unwind_entry *entry)
{
    static uint8_t buffer[1 << 16];
    uintptr_t found = head ? search(head, address) : 0;
    if (!found)
        return false;
    record own = read_record(found, buffer, sizeof buffer);
    entry_format format = {0};
    *entry = (mt_unwind_entry){0};
    if (!read_common(found + 4 - mt_bytes_unsigned(&own.bytes, 4), entry, &format))
        return false;
    entry->start = read_address(&own, format.encoding);
    entry->end = entry->start + read_address(&own, format.encoding & FORMAT);
    if (format.has_extras)
        mt_bytes_take(&own.bytes, mt_bytes_uleb(&own.bytes));
    entry->own = own.bytes;
    return !own.bytes.failed && address >= entry->start && address < entry->end;
}
