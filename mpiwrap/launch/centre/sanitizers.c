/* AddressSanitizer refuses to start behind a preloaded library unless it is told otherwise. It asks
 * this function before it reads ASAN_OPTIONS, so a user's own value of that variable does no harm.
 */
const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
