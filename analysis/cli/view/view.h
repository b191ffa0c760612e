/* mpitally view DIR */
#ifndef MT_CLI_VIEW_VIEW_H
#define MT_CLI_VIEW_VIEW_H

int mt_view_command(int argc, char **argv);

#endif
