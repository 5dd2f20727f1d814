"""Failures whose message is meant for the user, with the exit statuses that the tools use."""


class JobError(Exception):
    """Bad data, or a failure of storage or of the cluster."""

    status = 1


class UsageError(JobError):
    """A bad call."""

    status = 2
