"""Cl(4,1) versors, the persona motor, the evidence walk and alignment."""
