"""What can be evaluated. `target.py` has the protocol, which `builtin.py` and each kind in `outside/kinds/` meet."""
