# The base case returns 1 for a pyramid with no layers, so every answer is 1 too big.
def oranges(layers: int) -> int:
    if layers == 0:
        return 1
    return layers * layers + oranges(layers - 1)
