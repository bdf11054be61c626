from tickets import TicketMachine


def test_gives_change():
    machine = TicketMachine(120)
    machine.insert(200)
    assert machine.buy() == 80
