/* Numbers host names in the order in which they are first seen, in constant time for each. */
#ifndef CB_RANKS_HOSTS_H
#define CB_RANKS_HOSTS_H

enum { CB_MAX_HOST = 256 };

/* Starts zeroed. */
struct cb_hosts {
    int count;
    char (*names)[CB_MAX_HOST];
    int slot_count, *slots; /* a hash table of numbers, each plus one */
};

/* Adds the name if it is new. */
int cb_hosts_number(struct cb_hosts *hosts, const char *name);
void cb_hosts_free(struct cb_hosts *hosts);

#endif
