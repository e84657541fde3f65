"""Everything that we say to Label Studio. It owns the tasks and annotations."""
