"""One record of each work, written with all that its duplicates say."""
