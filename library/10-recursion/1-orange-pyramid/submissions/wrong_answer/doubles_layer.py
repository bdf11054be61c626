# The size of each layer is doubled instead of being multiplied by itself.
def oranges(layers: int) -> int:
    if layers == 0:
        return 0
    return layers * 2 + oranges(layers - 1)
