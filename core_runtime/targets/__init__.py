"""What can be evaluated: CORE's own runtime, or an outside assistant of one of the kinds in `kinds.py`."""
