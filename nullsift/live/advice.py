"""What to do about a live strategy, and why, in words."""

from nullsift.figures import counted, figure
from nullsift.live.records import Action, LiveStrategy
from nullsift.stats.watching import Alarm

# With a forecast above this share of the claim, it is volatility that has cut the size.
NEAR_THE_CLAIM = 0.8


def advised(each: LiveStrategy) -> tuple[Action, str]:
    """The most pressing action, and a sentence for every reason to act. Nobody has to act to hold more."""
    if each.status == "decayed" and not each.size:
        return "stop", f"It is below its claim, with no edge left to count on.{_outlook(each)}"
    alarms = [alarm.text for alarm in each.alarms if alarm.current]
    doubts = [silence(each)] if each.data_stopped else []
    if each.proof is None:
        doubts.append("Its study could not be judged tonight.")
    is_cut = each.size < each.first_size
    action: Action = "review" if alarms else "resize" if is_cut else "review" if doubts else "none"
    return action, " ".join([*alarms, _sized(each), *doubts] if is_cut or action == "none" else [*alarms, *doubts])


def _sized(each: LiveStrategy) -> str:
    if each.size == each.first_size:
        return "Leave it as it is." if each.size else "It claims too little to hold before it is proven."
    sizes = f"a size of {each.size:.2f}, where it began at {each.first_size:.2f}"
    if each.size > each.first_size:
        return f"It is proven and beats its claim, so it may be held at {sizes}.{_outlook(each)}"
    if each.is_real_but_short:
        reading = "Real, but below its claim."
    elif each.decayed_on:
        reading = "Below its claim, but it may still earn."
    elif each.forecast is not None and each.forecast > NEAR_THE_CLAIM * each.claim:
        return f"It has been more volatile than its history. Hold it at {sizes}."
    else:
        reading = "It has been earning less than its claim, which may yet be bad luck."
    return f"{reading} Hold it at {sizes}.{_outlook(each)}"


def _outlook(each: LiveStrategy) -> str:
    expected, claim = figure(each.forecast, "ratio"), figure(each.claim, "ratio")
    return "" if each.forecast is None else f" Expect a ratio of {expected}, against a claim of {claim}."


def silence(each: LiveStrategy) -> str:
    if each.waiting:
        return f"{counted(each.waiting, 'period waits', 'periods wait')} for a series that it can't be judged without."
    return f"No return has come since {each.last_date}." if each.last_date else "No live return has come."


def told(alarm: Alarm, day: str) -> str:
    """An alarm that was raised on a day."""
    when = f"on {day}" if alarm.span == 1 else f"in the {alarm.span:,} periods to {day}"
    seen, usual = (figure(abs(each), "return") for each in (alarm.seen, alarm.usual))
    return {
        "loss": f"It lost {seen} {when}, where its past makes more than {usual} very unlikely.",
        "drawdown": f"It fell {seen} {when}, a drawdown that its claim makes very unlikely.",
        "volatility": f"Its volatility was {seen} {when}, against a usual {usual}.",
        "beta": f"Its beta was {figure(alarm.seen, 'ratio')} {when}, against {figure(alarm.usual, 'ratio')} before.",
        "flat": f"Its return was zero or unchanged {when}, and had never been for more than {alarm.usual:,.0f}.",
    }[alarm.kind]
