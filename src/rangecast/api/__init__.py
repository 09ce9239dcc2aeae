"""The Python interface: the workflow's steps on data frames and datasets, and a finished project as the same object."""
