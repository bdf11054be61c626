int longest_run(const int values[], int count);
