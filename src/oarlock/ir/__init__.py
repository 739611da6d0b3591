"""The one SSA form for recorded programs: nodes, graphs and their builder."""
