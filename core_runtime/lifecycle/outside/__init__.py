"""What only an outside target needs of the lifecycle: its cases, its standing and the diff of its runs."""
