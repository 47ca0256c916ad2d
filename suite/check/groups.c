#include "suite/check/groups.h"

#include "common/base/alloc.h"

void cb_group(const int *group_of, int count, int groups, int **first, int **members)
{
    int *next = *first = cb_alloc(groups + 2, sizeof **first);
    *members = cb_alloc(count, sizeof **members);
    for (int i = 0; i < count; i++)
        next[group_of[i] + 2]++;
    for (int group = 2; group <= groups; group++)
        next[group] += next[group - 1];
    for (int i = 0; i < count; i++)
        (*members)[next[group_of[i] + 1]++] = i;
}
