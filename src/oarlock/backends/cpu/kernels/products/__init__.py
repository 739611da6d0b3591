"""Matrix products, and the convolutions that are made of them."""
