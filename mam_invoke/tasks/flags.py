"""Flags that know whether they were given. Values stay text until `options` reads them."""

from typing import Any

from invoke.parser.argument import Argument

from mam_invoke.config.table import LIST_KINDS, Option, flag_of


class _Flag(Argument):
    option: Option | None = None  # the option of a run that it sets

    def __init__(self, name: str, help: str, **settings: Any) -> None:
        super().__init__(name.replace("_", "-"), help=help, **settings)

    @property
    def name(self) -> str:
        return self.names[0].replace("-", "_")

    def __repr__(self) -> str:
        """Invoke puts this in its message for a flag without a value."""
        return flag_of(self.name)

    def __deepcopy__(self, memo: object) -> "_Flag":
        """Every `inv` command copies every flag of every task, so this has to be cheap."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin


class Value(_Flag):
    """Text, or None when it was not given."""


class Values(_Flag):
    """A flag that can be repeated."""

    _given: tuple[str, ...] = ()

    @property
    def value(self) -> Any:
        return list(self._given) or None

    @value.setter
    def value(self, text: str) -> None:
        self._given += (text,)
        self.raw_value = text


class Switch(_Flag):
    """True, False, or None when it was not given."""

    def __init__(self, name: str, help: str, negatable: bool = False) -> None:
        # A default of True is what makes Invoke add the --no-... flag.
        super().__init__(name, help, kind=bool, default=negatable)

    @property
    def value(self) -> Any:
        return self.raw_value

    @value.setter
    def value(self, given: Any) -> None:
        self.set_value(given)


def flags_for(option: Option) -> list[Argument]:
    flags: list[_Flag]
    if option.kind == "switch":
        flags = [Switch(option.name, option.help, negatable=True)]
    elif option.kind in LIST_KINDS:
        off = Switch(f"no_{option.name}", f"Turn a configured {flag_of(option.name)} off.")
        flags = [Values(option.name, option.help), off]
    else:
        flags = [Value(option.name, option.help)]
    for flag in flags:
        flag.option = option
    return list(flags)
