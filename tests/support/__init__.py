"""What tests share: servers to start, and clients to drive them."""
