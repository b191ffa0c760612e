/* What the papi_* commands share. Scripts read their output, so its layout is PAPI's. */
#ifndef MT_TOOLS_TOOL_H
#define MT_TOOLS_TOOL_H

#include <argp.h>
#include <papi.h>
#include <stdbool.h>

#include "base/error.h"

/* Parses the command line (with -h as --help; wrong usage exits with 2) and initializes PAPI.
 * Returns the index of the first argument that the parser left; `parser` must then name them. */
int mt_tool_start(const struct argp *parser, int argc, char **argv);

/* Exits with 1, giving the library's reason, if `result` is an error. */
void mt_tool_require(int result);

/* The exit status: 1 if the output could not be written. */
int mt_tool_finish(void);

/* A line across the screen. */
void mt_tool_rule(char character);
/* The title, and a table about the machine. */
void mt_tool_print_machine(const char *title);
void mt_tool_print_version(const char *label);

/* The code and description of an event that the user named. Exits if there is none. */
int mt_tool_event_named(const char *name, PAPI_event_info_t *info);

/* Steps through the native events of a component.
 * Start with `*event` at 0. */
bool mt_tool_next_native(int *event, int component, PAPI_event_info_t *info);
/* The same for an event's unit masks. Start with `*masked` at the event's code. */
bool mt_tool_next_mask(int *masked, int component, PAPI_event_info_t *info);
/* The same for the presets, available or not. */
bool mt_tool_next_preset(int *event, PAPI_event_info_t *info);

/* The same for the events of the user's file. */
bool mt_tool_next_user_event(int *event, PAPI_event_info_t *info);

/* One line of the table of presets. `available` is "" to leave that column out. */
void mt_tool_print_preset(const PAPI_event_info_t *info, const char *available);
bool mt_tool_is_derived(const PAPI_event_info_t *info);

#endif
