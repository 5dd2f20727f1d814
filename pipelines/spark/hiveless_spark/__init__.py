"""Runs pipes of the hiveless tools as Spark jobs."""
