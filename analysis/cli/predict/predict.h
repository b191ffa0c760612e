/* mpitally predict DIR */
#ifndef MT_CLI_PREDICT_PREDICT_H
#define MT_CLI_PREDICT_PREDICT_H

int mt_predict_command(int argc, char **argv);

#endif
