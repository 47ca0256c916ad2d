/* Numbers host names in the order in which they are first seen, in constant time for each. */
#ifndef CB_RANKS_HOSTS_H
#define CB_RANKS_HOSTS_H

enum { CB_MAX_HOST = 256 };

/* Starts zeroed. */
struct cb_hosts {
    int count;
    char (*names)[CB_MAX_HOST]; /* by number */
    int *slots; /* a hash table with linear probing: a name's number plus one, or 0 if the slot is empty */
    int slot_count;
};

/* Returns the name's number, and adds the name if it is new. */
int cb_hosts_number(struct cb_hosts *hosts, const char *name);

/* Returns the name's number, or -1 if the name is new. */
int cb_hosts_find(const struct cb_hosts *hosts, const char *name);

void cb_hosts_free(struct cb_hosts *hosts);

#endif
