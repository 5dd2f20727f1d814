"""The benchmark. Run it with `make -f Makefile.pipelines bench`."""
