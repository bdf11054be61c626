/* Rust's library takes the keys of its hash tables from this function, if the program has one. */

long getrandom(unsigned char *bytes, unsigned long count, unsigned flags) {
    (void)flags;
    for (unsigned long at = 0; at < count; at++) bytes[at] = (unsigned char)(at * 37 + 11);
    return (long)count;
}
