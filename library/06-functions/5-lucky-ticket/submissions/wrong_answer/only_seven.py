# Only a digit sum of exactly 7 counts as lucky, so 14 and 21 are missed.
def digit_sum(number: int) -> int:
    total = 0
    for digit in str(number):
        total += int(digit)
    return total


def is_lucky(number: int) -> bool:
    return digit_sum(number) == 7


def next_lucky(number: int) -> int:
    ticket = number + 1
    while not is_lucky(ticket):
        ticket += 1
    return ticket
