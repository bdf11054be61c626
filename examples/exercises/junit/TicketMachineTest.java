import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.junit.jupiter.api.Test;

class TicketMachineTest {
    private final TicketMachine machine = new TicketMachine(120);

    @Test
    void keepsTheMoneyUntilThereIsEnough() {
        machine.insert(100);
        assertEquals(-1, machine.buy());
        machine.insert(20);
        assertEquals(0, machine.buy());
    }

    @Test
    void refusesNoMoney() {
        assertThrows(IllegalArgumentException.class, () -> machine.insert(0));
    }
}
