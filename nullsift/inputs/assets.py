"""A benchmark for each strategy: the series that one of its parameters names."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from nullsift.errors import InputError
from nullsift.messages import quoted
from nullsift.parameters import Parameters, asset_of, check_known

Columns = dict[str, list[int]]


@dataclass(frozen=True)
class Assets:
    """`by` is the parameter, and `known` has the assets of strategies that were met before.

    With `only_known`, those are the assets to read, whatever strategies come with them.
    """

    by: str
    known: Mapping[str, str] = field(default_factory=dict)
    only_known: bool = False

    def named(self, names: Sequence[str], parameters: Parameters) -> dict[str, str]:
        """The asset of each strategy that has one."""
        found = {name: asset_of(parameters, name, self.by) or self.known.get(name, "") for name in names}
        return {name: asset for name, asset in found.items() if asset}

    def columns(self, names: Sequence[str], parameters: Parameters) -> Columns:
        """Each asset, in order, with the columns of its strategies."""
        found: Columns = defaultdict(list, {asset: [] for asset in self.known.values() if self.only_known})
        own = self.known if self.only_known else self.named(names, parameters)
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
