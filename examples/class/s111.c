/* Faulty: it does not compile. */
int main(void) {
    return winner;
}
