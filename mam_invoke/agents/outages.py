"""How agent CLIs word a fault of the network or the provider, on a screen and headless alike."""

OUTAGE = (
    r"overloaded|high demand|capacity|server (?:had an )?error|internal error|unavailable"
    r"|timed out|connection (?:error|failed|refused|reset)|fetch failed|disconnected"
    r"|(?:unable to|cannot|can.t) (?:connect|reach)|error sending request|network error"
    r"|\bE(?:NOTFOUND|AI_AGAIN|CONN[A-Z]+|TIMEDOUT|(?:NET|HOST)UNREACH)\b"
)
