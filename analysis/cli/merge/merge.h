/* mpitally merge DIR, alone or under a launcher. */
#ifndef MT_CLI_MERGE_MERGE_H
#define MT_CLI_MERGE_MERGE_H

/* The first argument is "mpitally merge". Returns the exit status. */
int mt_merge_main(int argc, char **argv);

#endif
