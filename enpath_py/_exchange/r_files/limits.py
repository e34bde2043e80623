"""What one file may cost. Each limit grows with the file, so a small one cannot ask for much."""

# So many for any file, and so many more for each of its bytes.
BYTES = 2**28, 1032  # gzip never shrinks data by more
OBJECTS = 500_000, 100
# A place in a list, or one string of a vector, is this many times cheaper than an object.
ITEMS_PER_OBJECT = 20
DEPTH = 100_000
# R stores 1:n as three numbers. Only the ranges that are used count.
IN_RANGES = 10**8


class TooLargeError(ValueError):
    """A file is past a limit, though it may be sound."""


class Allowance:
    def __init__(self, file_size: int) -> None:
        self._bytes = BYTES[0] + BYTES[1] * file_size
        self._objects = OBJECTS[0] + OBJECTS[1] * file_size
        self._objects_left: float = self._objects
        self._left_in_ranges: float = IN_RANGES

    def check_bytes(self, count: int) -> None:
        if count > self._bytes:
            raise TooLargeError(f"it unpacks to more than {self._bytes:,} bytes")

    def check_depth(self, depth: int) -> None:
        if depth > DEPTH:
            raise TooLargeError(f"its objects are nested more than {DEPTH:,} deep")

    def take_objects(self, count: float) -> None:
        self._objects_left -= count
        if self._objects_left < 0:
            raise TooLargeError(f"it holds more than {self._objects:,} objects")

    def take_items(self, count: int) -> None:
        self.take_objects(count / ITEMS_PER_OBJECT)

    def take_range(self, length: float) -> None:
        if not 0 <= length <= self._left_in_ranges:
            raise TooLargeError(f"its ranges hold more than {IN_RANGES:,} numbers")
        self._left_in_ranges -= length
