number = int(input())
is_prime = False
while not is_prime:
    number += 1
    is_prime = True
    for divisor in range(2, number):
        if number % divisor == 0:
            is_prime = False
print(number)
