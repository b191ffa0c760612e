/* A library that only needs others. */
extern int nothing;
