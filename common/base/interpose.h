/* Support for hooks: functions that cb defines and exports under the name of another library's function, so
 * that the MPI library's calls come to cb first. */
#ifndef CB_BASE_INTERPOSE_H
#define CB_BASE_INTERPOSE_H

#include <stdbool.h>

/* Stores the function that the hook `name` stands in front of in *function, and returns whether it exists.
 * `library` is its file's name without the version, such as "libcudart.so". Only the first call with the same
 * `cache` searches, so a hook costs a few nanoseconds. */
bool cb_find_original(void *function, void *_Atomic *cache, const char *library, const char *name);

#endif
