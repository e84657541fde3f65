"""Read and write files of arguments, and turn annotations into data sets."""
