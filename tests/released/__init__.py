"""Projects as a release left them. Every later release must open them whole."""
