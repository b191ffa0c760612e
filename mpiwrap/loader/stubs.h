/* The layout of stubs.S. A stub jumps through its word of mt_stub_table, which keeps the arguments
 * and the return address whatever their types. Its second half asks mt_route_resolve where to go.
 */
#ifndef MT_LOADER_STUBS_H
#define MT_LOADER_STUBS_H

#define MT_STUB_COUNT 4096
#define MT_STUB_BYTES 32
#ifdef __x86_64__
#define MT_STUB_ASKING_OFFSET 16
#else
#define MT_STUB_ASKING_OFFSET 20
#endif

#endif
