"""`penumbra explain`: one page that tells why a video did or did not ring."""
