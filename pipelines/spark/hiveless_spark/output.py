"""A job's output folder, which appears whole or not at all."""

import uuid
from collections.abc import Sequence

from .errors import UsageError
from .storage import Location, Storage

SUCCESS_MARKER = "_SUCCESS"


class Output:
    """Works in a hidden folder beside the output: on its file system, so that a rename can finish the job."""

    def __init__(self, storage: Storage, folder: Location, overwrite: bool) -> None:
        self._storage = storage
        self._folder = folder
        self._overwrite = overwrite
        self._staging = folder / f"../.{folder.name}.{uuid.uuid4().hex}"
        self.attempts = self._staging / "attempts"

    def __enter__(self) -> Output:
        self._check_existing()
        self._storage.make_folder(self.attempts)
        return self

    def __exit__(self, *_: object) -> None:
        self._storage.remove(self._staging)

    def commit(self, winners: Sequence[str]) -> None:
        """Publishes the files of the attempts that Spark accepted, one for each task."""
        finished = self._staging / "finished"
        self._storage.make_folder(finished)
        width = max(5, len(str(len(winners))))
        for number, attempt in enumerate(winners):
            self._storage.rename(self.attempts / attempt, finished / f"part-{number:0{width}}")
        self._storage.make_empty_file(finished / SUCCESS_MARKER)

        replaced = self._staging / "replaced"
        try:
            if self._check_existing():
                self._storage.rename(self._folder, replaced)
            self._storage.rename(finished, self._folder)
        finally:
            if self._storage.find(replaced) and not self._storage.find(self._folder):
                self._storage.rename(replaced, self._folder)

    def _check_existing(self) -> bool:
        """Whether there is a folder to replace. Refuses anything that may not be replaced."""
        existing = self._storage.find(self._folder)
        if not existing:
            return False
        if not existing.is_folder:
            raise UsageError(f"{self._folder} is a file; --output names a folder")
        names = [child.location.name for child in self._storage.children(self._folder)]
        if foreign := [name for name in names if not name.startswith(("part-", SUCCESS_MARKER))]:
            raise UsageError(f"{self._folder} is not the output of a job: it holds {foreign[0]}")
        if names and not self._overwrite:
            raise UsageError(f"{self._folder} holds an earlier result; --overwrite replaces it")
        return True
