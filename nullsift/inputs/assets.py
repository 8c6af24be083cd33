"""A benchmark for each strategy: the series that one of its parameters names."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from nullsift.errors import InputError
from nullsift.messages import quoted
from nullsift.parameters import Parameters, Value, asset_of, check_known, spelt

Columns = dict[str, list[int]]


@dataclass(frozen=True)
class Assets:
    """`by` is the parameter, and `known` has the assets of strategies that were met before.

    With `only_known`, those are the assets to read, whatever strategies come with them.
    """

    by: str
    known: Mapping[str, Value] = field(default_factory=dict)
    only_known: bool = False

    def completed(self, names: Collection[str], parameters: Parameters) -> Parameters:
        """The parameters, with the known asset of each strategy that came without one."""
        known = {name: {self.by: self.known[name], **parameters.get(name, {})} for name in names if name in self.known}
        return {**parameters, **known}

    def named(self, names: Collection[str], parameters: Parameters) -> dict[str, str]:
        """The asset of each strategy that has one."""
        return {name: asset for name in names if (asset := asset_of(parameters, name, self.by))}

    def columns(self, names: Sequence[str], parameters: Parameters) -> Columns:
        """Each asset, in order, with the columns of its strategies."""
        known = {name: spelt(asset) for name, asset in self.known.items() if self.only_known}
        found: Columns = defaultdict(list, {asset: [] for asset in known.values()})
        own = known or self.named(names, parameters)
        if not own:
            check_known("--benchmark-by", self.by, parameters)
        for column, name in enumerate(names):
            if name in own:
                found[own[name]].append(column)
            elif not self.only_known:
                raise InputError(
                    f"Strategy {quoted(name)} has no {quoted(self.by)}, so --benchmark-by finds it no benchmark. "
                    "Give it one in --parameters, or leave it out with --ignore."
                )
        return dict(sorted(found.items()))
