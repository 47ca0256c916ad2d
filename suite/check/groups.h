#ifndef CB_CHECK_GROUPS_H
#define CB_CHECK_GROUPS_H

/* Sorts 0..count-1 by group_of[]: group g then has members[first[g]] up to members[first[g + 1]]. The caller
 * frees both. */
void cb_group(const int *group_of, int count, int groups, int **first, int **members);

#endif
