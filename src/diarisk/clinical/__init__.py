"""What the variables mean: names, units, plausible ranges, derivations and diagnostic criteria."""
