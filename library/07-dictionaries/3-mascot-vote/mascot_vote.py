votes: dict[str, int] = {}
voters = int(input())
for _ in range(voters):
    animal = input()
    votes[animal] = votes.get(animal, 0) + 1

most = max(votes.values())
winners = []
for animal, count in votes.items():
    if count == most:
        winners.append(animal)

if len(winners) == 1:
    print(winners[0])
else:
    print("tie")
print(most)
