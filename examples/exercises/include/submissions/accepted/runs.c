#include "runs.h"

int longest_run(const int values[], int count) {
    int longest = 0;
    for (int at = 0, start = 0; at < count; at++) {
        start = values[at] == values[start] ? start : at;
        longest = at - start + 1 > longest ? at - start + 1 : longest;
    }
    return longest;
}
