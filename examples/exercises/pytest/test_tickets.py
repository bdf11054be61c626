import pytest
from tickets import TicketMachine


def test_keeps_the_money_until_there_is_enough():
    machine = TicketMachine(120)
    machine.insert(100)
    assert machine.buy() == -1
    machine.insert(20)
    assert machine.buy() == 0


@pytest.mark.parametrize("pence", [0, -5])
def test_refuses_no_money(pence):
    with pytest.raises(ValueError):
        TicketMachine(120).insert(pence)
