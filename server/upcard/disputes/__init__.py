"""Playing past rounds again on the real engine, to show them or to check them."""
