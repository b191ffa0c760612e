/* A page that embed.py has put together, with its data. */
#ifndef MT_RENDER_HTML_DOCUMENT_H
#define MT_RENDER_HTML_DOCUMENT_H

#include <stdio.h>

/* `data` is JSON, for the script element that `head` opens. The caller checks the stream. */
void mt_html_page_write(FILE *stream, const char *head, const char *data, const char *tail);
size_t mt_html_page_size(const char *head, const char *data, const char *tail);

#endif
