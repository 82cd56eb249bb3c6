"""The Upcard wire protocol: typed messages, codecs, the fair shuffle and the clients."""
