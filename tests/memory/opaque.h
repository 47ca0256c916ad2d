#ifndef TESTS_MEMORY_OPAQUE_H
#define TESTS_MEMORY_OPAQUE_H

/* Make all payloads accessible, and protect them again. Calls may nest, also across threads. */
void open_pages(void);
void close_pages(void);

#endif
