#include <stdio.h>

#include "runs.h"

int main(void) {
    static int values[1000];
    int count = 0;
    if (scanf("%d", &count) != 1 || count > 1000) {
        return 1;
    }
    for (int at = 0; at < count; at++) {
        if (scanf("%d", &values[at]) != 1) {
            return 1;
        }
    }
    printf("%d\n", longest_run(values, count));
    return 0;
}
