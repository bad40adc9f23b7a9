"""The one error that the renderer raises for a fault that its caller can mend."""


class RenderError(Exception):
    """Bad input, or a back end that cannot run here. The message gives the remedy."""
