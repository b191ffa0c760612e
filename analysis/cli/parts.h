/* What traced jobs run of mpitally-analysis. They are called as commands are, but not by users. */
#ifndef MT_CLI_PARTS_H
#define MT_CLI_PARTS_H

/* pack-node SPOOL: as a rank exits, packs its node's spool if all the ranks in it are done. */
int mt_pack_node_part(int argc, char **argv);

/* finish-log LOG: replaces the snapshots of a job that has ended by its tables. */
int mt_finish_log_part(int argc, char **argv);

#endif
