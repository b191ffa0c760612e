/* Formulas as a file of user-defined events has them, over the events N0, N1 and so on. */
#ifndef MT_CORE_USER_EVENTS_PARSE_H
#define MT_CORE_USER_EVENTS_PARSE_H

#include "core/expression.h"

/* "N0|N1|2|*|+|", or with spaces for the bars. */
mt_status mt_parse_postfix(const char *text, mt_expression *expression);
/* "N0 + 2 * (N1 - N2)" */
mt_status mt_parse_infix(const char *text, mt_expression *expression);

#endif
