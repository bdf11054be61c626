import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class ExamplesTest {
    @Test
    void givesChange() {
        TicketMachine machine = new TicketMachine(120);
        machine.insert(200);
        assertEquals(80, machine.buy());
    }
}
