#include "runs.h"

int longest_run(const int values[], int count) {
    return 0;
}
