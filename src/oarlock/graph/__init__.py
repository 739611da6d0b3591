"""The one SSA form for recorded programs, its gradient, its passes and how it runs."""
