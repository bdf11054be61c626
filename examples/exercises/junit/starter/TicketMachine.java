public class TicketMachine {
    public TicketMachine(int price) {
    }
}
