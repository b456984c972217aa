"""Help in the words that a person types. Typer would show Python's types, as in `--json <bool>`."""

from typing import Any

from typer.core import TyperArgument, TyperCommand, TyperOption


class PlainHelp(TyperCommand):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        drop_types(self.get_params(ctx))
        super().format_help(ctx, formatter)

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        pieces = ["[OPTIONS]"]
        for parameter in self.params:
            if isinstance(parameter, TyperArgument):
                pieces.append(_in_usage(parameter))
        return pieces


def drop_types(parameters: list[Any]) -> None:
    for parameter in parameters:
        if isinstance(parameter, TyperOption):
            parameter.metavar = _value_name(parameter)
        else:
            parameter.metavar = _argument_name(parameter)
            # Typer has no setting for an argument's type column.
            parameter.display_type_rich = lambda ctx: None


def _value_name(option: TyperOption) -> str:
    if option.is_flag:
        return ""
    if option.metavar:
        return option.metavar.strip("<>")
    last_word = option.opts[0].rpartition("-")[2]
    return _choices(option) or last_word.upper()


def _argument_name(argument: TyperArgument) -> str:
    if argument.metavar:
        return argument.metavar
    name = _choices(argument) or str(argument.name).upper()
    if argument.nargs != 1:
        name += "..."
    return name


def _in_usage(argument: TyperArgument) -> str:
    name = _argument_name(argument)
    if argument.required or name.startswith("["):
        return name
    return f"[{name}]"


def _choices(parameter: TyperArgument | TyperOption) -> str:
    choices = parameter.type_descriptor.choices or ()
    return "|".join(str(getattr(choice, "value", choice)) for choice in choices)
