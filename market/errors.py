"""Why market data could not be had. Each cause has its own next step, so its own class."""

from ..core.errors import BadInput, DeskError

# What reading JSON or CSV of an unexpected shape raises.
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)


class UnknownSymbol(BadInput):
    pass


class NoData(BadInput):
    """The symbol exists, but has nothing for the dates asked."""


class StalePrices(DeskError):
    pass


class Throttled(DeskError):
    pass


class TooFast(Throttled):
    """Two requests came too close together. One sent a moment later will do."""


class Offline(DeskError):
    pass


class Blocked(Offline):
    """The vendor refuses this machine, or cannot be trusted. Asking again at once is no use."""


class BadReply(Offline):
    """The vendor answered one request with an error or nonsense. Others may still work."""


class NotCovered(BadInput):
    """The vendor carries nothing of this kind for such a ticker."""
