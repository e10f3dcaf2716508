"""`penumbra setup`: questions in; settings, a broker, a hub and a tested phone out."""
