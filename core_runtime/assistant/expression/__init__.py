"""From a plan to a surface: composers, precedence, lens, frames, hedge, guard and register."""
