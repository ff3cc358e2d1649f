"""Source separation by convolutive sparse coding, and its controls."""
