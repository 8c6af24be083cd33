"""What to do about a live strategy, and why, in words."""

from nullsift.figures import counted, figure
from nullsift.live.records import Action, LiveStrategy
from nullsift.stats.watching import Alarm


def advised(each: LiveStrategy) -> tuple[Action, str]:
    """The most pressing action, and a sentence for every reason to act."""
    held = f"Hold {figure(each.size, 'share') if each.size else 'none'} of the promoted position"
    claim = figure(each.claim, "ratio")
    outlook = f"expect a ratio of {figure(each.forecast, 'ratio')}, where it claimed {claim}."
    if each.status == "decayed" and not each.size:
        return "stop", f"It is below its claim, with no edge left to count on: {outlook}"
    reviews = [alarm.text for alarm in each.alarms if alarm.current]
    if each.data_stopped:
        reviews.append(silence(each))
    if each.proof is None:
        reviews.append("Its study could not be judged tonight.")
    if each.size == 1:
        sized = []
    elif each.forecast is None:
        sized = [f"{held}."]
    elif each.is_real_but_short:
        sized = [f"Real, but below its claim. {held}: {outlook}"]
    elif each.decayed_on:
        sized = [f"Below its claim, but it may still earn. {held}: {outlook}"]
    else:
        wilder = ", for as long as it is more volatile than its history" * (each.forecast > 0.8 * each.claim > 0)
        sized = [f"{held}{wilder}: {outlook}"]
    action: Action = "review" if reviews else "resize" if sized else "none"
    return action, " ".join(reviews + sized) or "Leave it as it is."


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
