"""Divides the input among tasks: a large plain file by byte ranges, other files whole and several at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from .storage import Entry, Location, Storage

MIN_SPLIT_BYTES = 8 << 20
MAX_SPLIT_BYTES = 256 << 20
MAX_FILES_PER_SPLIT = 1000
TABLE_SCHEMA = "_schema.hql"

# gzip, bzip2, xz, zstd, and the byte-order marks of UTF-16 and UTF-32: no reader can start in mid-file.
UNSPLITTABLE_STARTS = (b"\x1f\x8b", b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff")


@dataclass(frozen=True)
class Input:
    """A file or folder that the user named."""

    number: int
    root: Entry
    files: Sequence[Entry]
    schemas: Sequence[Entry]


@dataclass
class Split:
    inputs: list[Input] = field(default_factory=list)
    files: list[tuple[Input, Entry]] = field(default_factory=list)
    byte_range: tuple[int, int] | None = None  # of the only file

    def add(self, source: Input, file: Entry) -> None:
        if not self.inputs or self.inputs[-1] is not source:
            self.inputs.append(source)
        self.files.append((source, file))

    @property
    def title(self) -> str:
        first = self.files[0][1] if self.files else self.inputs[0].root
        if self.byte_range:
            return f"{first.location}, bytes {self.byte_range[0]}:{self.byte_range[1]}"
        return f"{first.location} and {len(self.files) - 1} more" if len(self.files) > 1 else str(first.location)


def list_input(storage: Storage, number: int, name: str) -> Input:
    """Finds the files that a tool would read, in its order."""
    files: list[Entry] = []
    schemas: list[Entry] = []

    def visit(entry: Entry) -> None:
        if not entry.is_folder:
            files.append(entry)
            return
        for child in storage.children(entry.location):
            if child.location.name == TABLE_SCHEMA:
                schemas.append(child)
            elif not child.location.name.startswith(("_", ".")):
                visit(child)

    root = storage.require(Location.of(name))
    visit(root)
    # A path may lead into a table, whose CREATE TABLE is then above it.
    partition = root.location if root.is_folder else root.location / ".."
    while "=" in partition.name:
        partition /= ".."
        if schema := storage.find(partition / TABLE_SCHEMA):
            schemas.append(schema)
    return Input(number, root, files, schemas)


def default_split_size(input_bytes: int, cores: int) -> int:
    return max(MIN_SPLIT_BYTES, min(-(-input_bytes // cores), MAX_SPLIT_BYTES))


def divide(storage: Storage, inputs: Sequence[Input], split_size: int, whole_files: bool) -> list[Split]:
    """The splits, in the order of their rows. Folders without files still get one, as a table without rows."""
    splits: list[Split] = []
    room = 0  # in the last split
    for source in inputs:
        for file in source.files:
            if file.size > split_size and not whole_files and is_splittable(storage, file):
                splits += (Split([source], [(source, file)], part) for part in even_ranges(file.size, split_size))
                room = 0
                continue
            if room <= 0 or file.size > room or len(splits[-1].files) == MAX_FILES_PER_SPLIT:
                splits.append(Split())
                room = split_size
            splits[-1].add(source, file)
            room -= file.size
    return splits or [Split(list(inputs))]


def is_splittable(storage: Storage, file: Entry) -> bool:
    if file.location.name.endswith(".deflate"):
        return False
    longest = max(map(len, UNSPLITTABLE_STARTS))
    return not storage.first_bytes(file.location, longest).startswith(UNSPLITTABLE_STARTS)


def even_ranges(size: int, at_most: int) -> Iterator[tuple[int, int]]:
    count = -(-size // at_most)
    return ((size * number // count, size * (number + 1) // count) for number in range(count))
