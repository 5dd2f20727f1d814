"""Files on any file system that Hadoop knows, through the client in Spark's driver."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .errors import JobError

URI = re.compile(r"(?P<system>[a-z][a-z0-9+.-]*:(?://[^/]*)?)(?P<path>/.*)", re.DOTALL)


@dataclass(frozen=True)
class Location:
    """An absolute path on a file system such as `file:` or `hdfs://head:8020`."""

    system: str
    path: str

    @classmethod
    def of(cls, name: str) -> Location:
        """A name without a scheme is a local path, whatever the cluster's default file system is."""
        if match := URI.fullmatch(name):
            return cls("file:" if match["system"] == "file://" else match["system"], os.path.normpath(match["path"]))
        return cls("file:", os.path.abspath(name))

    @property
    def uri(self) -> str:
        return self.system + self.path

    @property
    def is_local(self) -> bool:
        return self.system == "file:"

    @property
    def name(self) -> str:
        return os.path.basename(self.path)

    def __truediv__(self, name: str) -> Location:
        return Location(self.system, os.path.normpath(os.path.join(self.path, name)))

    def __str__(self) -> str:
        return self.path if self.is_local else self.uri


@dataclass(frozen=True)
class Entry:
    location: Location
    size: int
    is_folder: bool


class Storage:
    def __init__(self, jvm: Any, hadoop_configuration: Any) -> None:
        self._path_class = jvm.org.apache.hadoop.fs.Path
        self._system_of = jvm.hiveless.Storage.of
        self._configuration = hadoop_configuration

    def find(self, location: Location) -> Entry | None:
        system, path = self._open(location)
        return self._entry(location, system.getFileStatus(path)) if system.exists(path) else None

    def require(self, location: Location) -> Entry:
        if entry := self.find(location):
            return entry
        raise JobError(f"{location}: no such file or folder")

    def children(self, folder: Location) -> list[Entry]:
        """In name order."""
        system, path = self._open(folder)
        entries = [self._entry(folder / status.getPath().getName(), status) for status in system.listStatus(path)]
        return sorted(entries, key=lambda entry: entry.location.name)

    def first_bytes(self, file: Location, count: int) -> bytes:
        system, path = self._open(file)
        stream = system.open(path)
        try:
            return bytes(stream.readNBytes(count))
        finally:
            stream.close()

    def download(self, source: Location, target: Path) -> None:
        system, path = self._open(source)
        delete_source, without_checksums = False, True
        system.copyToLocalFile(delete_source, path, self._path_class(f"file:{target}"), without_checksums)

    def make_folder(self, folder: Location) -> None:
        system, path = self._open(folder)
        if not system.mkdirs(path):
            raise JobError(f"cannot create {folder}")

    def make_empty_file(self, file: Location) -> None:
        system, path = self._open(file)
        system.create(path).close()

    def rename(self, source: Location, target: Location) -> None:
        system, path = self._open(source)
        # Onto an existing folder, Hadoop would move the source into it.
        if self.find(target) or not system.rename(path, self._path_class(target.uri)):
            raise JobError(f"cannot rename {source} to {target}")

    def remove(self, location: Location) -> None:
        system, path = self._open(location)
        system.delete(path, True)

    def _open(self, location: Location) -> tuple[Any, Any]:
        path = self._path_class(location.uri)
        return self._system_of(path, self._configuration), path

    @staticmethod
    def _entry(location: Location, status: Any) -> Entry:
        return Entry(location, status.getLen(), status.isDirectory())
