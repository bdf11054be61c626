# The first animal with the highest count is printed, even when there is a tie.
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

print(winners[0])
print(most)
