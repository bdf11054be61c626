import unittest

from gradescope_utils.autograder_utils.decorators import visibility, weight
from tickets import TicketMachine


class TicketTests(unittest.TestCase):
    def setUp(self):
        self.machine = TicketMachine(120)

    @weight(2)
    @visibility("visible")
    def test_gives_change(self):
        self.machine.insert(200)
        self.assertEqual(self.machine.buy(), 80)

    @weight(5)
    def test_keeps_the_money_until_there_is_enough(self):
        self.machine.insert(100)
        self.assertEqual(self.machine.buy(), -1)
        self.machine.insert(20)
        self.assertEqual(self.machine.buy(), 0)

    @weight(3)
    def test_refuses_no_money(self):
        with self.assertRaises(ValueError):
            self.machine.insert(0)
