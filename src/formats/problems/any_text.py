"""Takes any text for an input. Replace it with a validator that knows the problem."""

import sys

is_text = not any(byte < 9 for byte in sys.stdin.buffer.read())
sys.exit(42 if is_text else 43)
