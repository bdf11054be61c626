public class TicketMachine {
    private final int price;
    private int balance;

    public TicketMachine(int price) {
        this.price = price;
    }

    public void insert(int pence) {
        if (pence <= 0) {
            throw new IllegalArgumentException("insert at least one penny");
        }
        balance += pence;
    }

    public int buy() {
        if (balance < price) {
            return -1;
        }
        int change = balance - price;
        balance = 0;
        return change;
    }
}
