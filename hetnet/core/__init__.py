"""What every layer uses: errors, notices, files, the registry, matrices, threads and caches."""
