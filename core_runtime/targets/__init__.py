"""What can be evaluated. To add a kind of target, write a class that fits `target.Target`."""
