"""Batches from datasets: collation, worker processes and the shared memory between them."""
