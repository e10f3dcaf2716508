"""From salience maps to tracks, actions and falls."""
