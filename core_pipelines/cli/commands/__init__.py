"""The commands of `core`, in a module for each job."""
