# Only divisors below 10 are tried, so numbers such as 121 are treated as prime.
number = int(input())
is_prime = False
while not is_prime:
    number += 1
    is_prime = True
    for divisor in range(2, min(number, 10)):
        if number % divisor == 0:
            is_prime = False
print(number)
