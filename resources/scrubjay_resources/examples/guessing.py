"""Play once, then go back for the secret."""

import random

secret = random.randint(1, 20)
tries = 0
guess = None
while guess != secret:
    guess = int(input("Guess a number from 1 to 20: "))
    tries += 1
    if guess < secret:
        print("Higher")
    elif guess > secret:
        print("Lower")
print(f"Right, in {tries} tries")
