/* A call site in a script has the script as its module and the line as its offset. In place of a
 * build id it has this mark and then the function's name. */
#ifndef MT_TRACE_SCRIPT_SITE_H
#define MT_TRACE_SCRIPT_SITE_H

#define MT_SCRIPT_SITE_MARK "def "

#endif
