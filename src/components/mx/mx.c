/* Myrinet Express and Open-MX, whose counters only their own commands can read. */
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "components/catalog.h"
#include "components/command.h"
#include "components/mx/parse.h"

#define PREFIX "mx:::"

enum {
    MAX_BOARDS = 16,
    NO_SUCH_BOARD = 255,
    NAME_SIZE = 160,
    FAULT = MT_COUNTER_DEFAULT | MT_COUNTER_ERROR,
    DELAY = MT_COUNTER_DEFAULT | MT_COUNTER_CONGESTION,
};

/* The first that fits holds. Firmware without the KBytes counters counts packets by kind only. */
static const struct {
    const char *pattern, *unit;
    unsigned flags;
    uint64_t scale;
} meanings[] = {
    {"NET_SEND_KBYTES", "bytes", MT_COUNTER_DEFAULT | MT_COUNTER_SENT, 1024},
    {"NET_RECV_KBYTES", "bytes", MT_COUNTER_DEFAULT | MT_COUNTER_RECEIVED, 1024},
    {"*_UPTIME", "seconds", 0, 1},
    {"DATA_RECV_NO_CREDITS", "", DELAY, 1},
    {"DATA_SEND_*", "", MT_COUNTER_DEFAULT, 1},
    {"DATA_RECV_*", "", MT_COUNTER_DEFAULT, 1},
    {"PUSH_SEND", "", MT_COUNTER_DEFAULT, 1},
    {"PUSH_RECV", "", MT_COUNTER_DEFAULT, 1},
    {"*BAD_*CRC*", "", FAULT, 1},
    {"RECV_PKT_ERRORS", "", FAULT, 1},
    {"PKT_MISROUTED", "", FAULT, 1},
    {"PACKETS_RESENT", "packets", FAULT, 1},
    {"PACKETS_DROPPED", "packets", FAULT, 1},
    {"PULL_TIMEOUT_ABORT", "", FAULT, 1},
    {"DROP_*", "", MT_COUNTER_ERROR, 1},
    {"BUFFER_DROP", "", DELAY, 1},
    {"MEMORY_DROP", "", DELAY, 1},
    {"NET_OVERFLOW_DROP", "", DELAY, 1},
    {"NET_RECV_PAUSES", "", DELAY, 1},
    {"HARDWARE_FLOW_CONTROL", "", DELAY, 1},
    {"@(SEND|RECV)_@(TINY|SMALL|MEDIUM*|RNDV|PULL_REPLY)", "", MT_COUNTER_DEFAULT, 1},
    {"*", "", 0, 1},
};

typedef struct {
    int board;
    mt_mx_line line;
} address;

MT_DEFINE_CATALOG(mt_mx_component)

static char *command;

static char *find_command(void)
{
    char *path = mt_command_find("mx_counters");
    return path ? path : mt_command_find("omx_counters");
}

static bool is_present(void)
{
    char *path = find_command();
    bool is_found = path;
    free(path);
    return is_found;
}

static mt_status read_board(int board, mt_mx_lines *lines)
{
    char number[16], *output;
    const char *arguments[5] = {command}, **next = &arguments[1];
    if (!strcmp(basename(command), "omx_counters"))
        *next++ = "-v"; /* else it leaves out the counters that are 0 */
    if (board) {
        snprintf(number, sizeof number, "%d", board);
        *next++ = "-b";
        *next = number;
    }
    MT_TRY(mt_command_run(arguments, &output));
    lines->count = 0;
    mt_status status = mt_mx_parse(output, board, lines);
    free(output);
    if (status == MT_OK && !lines->count)
        return mt_fail(MT_ERR_SYSTEM, "%s printed no counters", basename(command));
    return status;
}

static void spell(char full[NAME_SIZE], const char *name, int length, long board, long port)
{
    char on_board[32] = "", on_port[32] = "";
    if (board)
        snprintf(on_board, sizeof on_board, ":board=%ld", board);
    if (port)
        snprintf(on_port, sizeof on_port, ":port=%ld", port);
    snprintf(full, NAME_SIZE, PREFIX "%.*s%s%s", length < 88 ? length : 88, name, on_board,
             on_port);
}

static mt_status add_counter(int board, const mt_mx_line *line)
{
    size_t kind = 0;
    while (fnmatch(meanings[kind].pattern, line->name, FNM_EXTMATCH) != 0 &&
           kind + 1 < MT_COUNT(meanings))
        kind++;
    address *where = malloc(sizeof *where);
    if (where)
        *where = (address){board, *line};
    char name[NAME_SIZE];
    spell(name, line->name, (int)strlen(line->name), board, line->port);
    mt_counter counter = {
        .name = mt_pool_copy(&catalog.texts, name, sizeof name),
        .description = where ? where->line.label : NULL,
        .unit = meanings[kind].unit,
        .scale = meanings[kind].scale,
        .bits = line->value > UINT32_MAX ? 64 : 32,
        .flags = meanings[kind].flags,
        .data = where,
    };
    mt_status status = mt_catalog_add(&catalog, counter);
    if (status != MT_OK)
        free(where);
    return status;
}

static mt_status add_board(int board, const mt_mx_lines *lines)
{
    for (size_t i = 0; i < lines->count; i++)
        MT_TRY(add_counter(board, &lines->rows[i]));
    return MT_OK;
}

/* A wrapper script that drops its arguments would show board 0 under every number. */
static bool tells_boards_apart(void)
{
    mt_mx_lines lines = {0};
    bool refuses = read_board(NO_SUCH_BOARD, &lines) != MT_OK;
    free(lines.rows);
    return refuses;
}

static mt_status discover(void)
{
    if (!(command = find_command()))
        return mt_fail(MT_ERR_UNAVAILABLE, "neither mx_counters nor omx_counters is on PATH");
    mt_mx_lines lines = {0};
    mt_status status = read_board(0, &lines);
    for (int board = 0; status == MT_OK; board++) {
        status = add_board(board, &lines);
        if (board + 1 == MAX_BOARDS || read_board(board + 1, &lines) != MT_OK ||
            (board == 0 && !tells_boards_apart()))
            break;
    }
    free(lines.rows);
    return status;
}

static bool take_qualifier(const char **text, const char *key, long *value)
{
    size_t length = strlen(key);
    if (strncasecmp(*text, key, length) != 0 || !strspn(*text + length, "0123456789"))
        return false;
    char *end;
    *value = strtol(*text + length, &end, 10);
    *text = end;
    return true;
}

static mt_status find(const char *name, const mt_counter **counter)
{
    if (strncasecmp(name, PREFIX, strlen(PREFIX)) != 0)
        return mt_fail(MT_ERR_NOT_FOUND, "the names of mx counters begin with " PREFIX);
    name += strlen(PREFIX);
    int length = (int)strcspn(name, ":");
    long board = 0, port = 0;
    for (const char *rest = name + length; *rest;)
        if (!take_qualifier(&rest, ":board=", &board) && !take_qualifier(&rest, ":port=", &port))
            return mt_fail(MT_ERR_NOT_FOUND, "mx counters take :board=N and :port=N, not %s", rest);
    static const char papi_spelling[] = "PACKETS_RECENT", resent[] = "PACKETS_RESENT";
    if (length == (int)strlen(papi_spelling) && !strncasecmp(name, papi_spelling, length))
        name = resent;
    char full[NAME_SIZE];
    spell(full, name, length, board, port);
    return mt_catalog_find(&catalog, full, counter);
}

/* Runs the command only if the group has a counter on this board. */
static mt_status read_from_board(const mt_plain_group *group, int board, mt_mx_lines *lines,
                                 uint64_t *values)
{
    bool has_run = false;
    for (size_t i = 0; i < group->count; i++) {
        const address *where = group->counters[i]->data;
        if (where->board != board)
            continue;
        if (!has_run)
            MT_TRY(read_board(board, lines));
        has_run = true;
        const mt_mx_line *line = mt_mx_line_find(lines, where->line.name, where->line.port);
        if (!line)
            return mt_fail(MT_ERR_SYSTEM, "%s no longer prints \"%s\"", basename(command),
                           where->line.label);
        values[i] = line->value;
    }
    return MT_OK;
}

static mt_status read_group(void *group, uint64_t *values)
{
    mt_mx_lines lines = {0};
    mt_status status = MT_OK;
    for (int board = 0; board < MAX_BOARDS && status == MT_OK; board++)
        status = read_from_board(group, board, &lines, values);
    free(lines.rows);
    return status;
}

const mt_component mt_mx_component = {
    .name = "mx",
    .description = "Myrinet Express and Open-MX, through mx_counters or omx_counters",
    .runs_command = true,
    .probe = probe,
    .list = list,
    .find = find,
    .open = mt_plain_group_open,
    .read = read_group,
    .is_present = is_present,
    .close = free,
};
