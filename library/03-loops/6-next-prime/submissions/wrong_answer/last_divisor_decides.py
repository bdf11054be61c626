# An else undoes the earlier checks, so only the last divisor decides the result.
number = int(input())
is_prime = False
while not is_prime:
    number += 1
    is_prime = True
    for divisor in range(2, number):
        if number % divisor == 0:
            is_prime = False
        else:
            is_prime = True
print(number)
