"""A file that -o replaces is durable and keeps its access control."""

import errno
import os
import re
import struct

import pytest

ACCESS_ACL = "system.posix_acl_access"
DEFAULT_ACL = "system.posix_acl_default"


def trace_commit(sh):
    if sh.run("strace -o /dev/null true").status != 0:
        pytest.skip("strace cannot trace here")
    sh.out("strace -f -o trace -e trace=fsync,fdatasync,rename,renameat,renameat2 csvcat -o out.csv", "k\n1\n")
    return re.findall(r"(sync|rename)\w*\(", sh.read("trace"))


@pytest.mark.plain_build
def test_only_a_replacement_is_synced_and_before_the_rename(sh):
    assert trace_commit(sh) == []
    assert trace_commit(sh) == ["sync", "rename"]


def grant_read_access(path, attribute, user_id):
    """Sets the ACL user::rw-, user:USER_ID:r--, group::---, mask::r--, other::---."""
    entries = [(0x01, 6, -1), (0x02, 4, user_id), (0x04, 0, -1), (0x10, 4, -1), (0x20, 0, -1)]
    try:
        os.setxattr(path, attribute, struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries))
    except OSError as error:
        if error.errno != errno.EOPNOTSUPP:
            raise
        pytest.skip("the file system has no ACLs")


def test_a_replacement_keeps_the_acl(sh):
    path = sh.write("out.csv", "earlier\n")
    grant_read_access(path, ACCESS_ACL, 4321)
    expected = os.getxattr(path, ACCESS_ACL)
    sh.out("csvcat -o out.csv", "k\n1\n")
    assert os.getxattr(path, ACCESS_ACL) == expected


def test_a_replacement_does_not_inherit_the_default_acl(sh):
    path = sh.write("out/t.csv", "earlier\n")
    path.chmod(0o640)
    grant_read_access(path.parent, DEFAULT_ACL, 4321)
    sh.out("csvcat -o out/t.csv", "k\n1\n")
    assert ACCESS_ACL not in os.listxattr(path)
    assert path.stat().st_mode & 0o777 == 0o640
