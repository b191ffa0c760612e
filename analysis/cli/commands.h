/* The commands of mpitally-analysis. Each parses its own arguments, of which the first is
 * "mpitally COMMAND", and returns the exit status. */
#ifndef MT_CLI_COMMANDS_H
#define MT_CLI_COMMANDS_H

enum { MT_EXIT_DONE, MT_EXIT_INPUT, MT_EXIT_USAGE, MT_EXIT_EXCEEDED };

int mt_command_pack(int argc, char **argv);
int mt_command_merge(int argc, char **argv);
int mt_command_query(int argc, char **argv);
int mt_command_report(int argc, char **argv);
int mt_command_diff(int argc, char **argv);

#endif
