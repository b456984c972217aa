"""Decode JSON into typed records that name only the fields we need.

All other fields are passed over without being built, which is most of a scan's speed. A field of
the wrong type takes its default, so that it never costs the rest of its record.
"""

from functools import cache, cached_property
from types import UnionType
from typing import Annotated, Any, Generic, TypeVar, Union, cast, get_args, get_origin

import msgspec
import orjson

# Bounded, so that a sum of them can always be made a float.
Count = Annotated[int, msgspec.Meta(ge=0, le=2**53)]


class Fields(msgspec.Struct, gc=False):
    """The base of every record, and of each object in one. Every field needs a default.

    A misfit is mended slowly, so a field that hosts often leave null should allow None.
    """


class Text(Fields):
    text: str = ""


Content = str | Text | list[Text | str] | None
F = TypeVar("F", bound=Fields)


class Shape(Generic[F]):
    def __init__(self, kind: type[F]) -> None:
        self._kind = kind

    @cached_property
    def decoder(self) -> msgspec.json.Decoder[F]:
        """It raises at a misfit."""
        return msgspec.json.Decoder(self._kind)

    def decode(self, json_text: str | bytes) -> F:
        """Raises ValueError for what is not JSON."""
        try:
            return self.decoder.decode(json_text)
        except msgspec.DecodeError:
            return self.fit(orjson.loads(json_text))

    def fit(self, parsed: object) -> F:
        if not isinstance(parsed, dict):
            return self._kind()
        try:
            return msgspec.convert(parsed, self._kind)
        except msgspec.ValidationError:
            return cast(F, _fit_fields(parsed, self._kind))


def text_of(content: Content) -> str:
    if isinstance(content, str):
        return content
    if content is None:
        return ""
    if isinstance(content, Text):
        return content.text
    texts = []
    for part in content:
        if isinstance(part, Text):
            part = part.text
        if part:
            texts.append(part)
    return "\n".join(texts)


_MISFIT = object()
_fields_of = cache(msgspec.structs.fields)


def _fit(value: object, kind: Any) -> object:
    """The value as that type, less the parts of it that do not fit."""
    origin = get_origin(kind)
    if origin in (Union, UnionType):
        for option in get_args(kind):
            fitted = _fit(value, option)
            if fitted is not _MISFIT:
                return fitted
        return _MISFIT
    if origin is list and isinstance(value, list):
        items = [_fit(item, get_args(kind)[0]) for item in value]
        return [item for item in items if item is not _MISFIT]
    if origin is dict and isinstance(value, dict):
        entries = {key: _fit(item, get_args(kind)[1]) for key, item in value.items()}
        return {key: item for key, item in entries.items() if item is not _MISFIT}
    if isinstance(kind, msgspec.StructMeta) and isinstance(value, dict):
        return _fit_fields(value, kind)
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError:
        return _MISFIT


def _fit_fields(parsed: dict[str, object], kind: Any) -> object:
    values = {}
    for field in _fields_of(kind):
        if field.encode_name in parsed:
            value = _fit(parsed[field.encode_name], field.type)
            if value is not _MISFIT:
                values[field.name] = value
    return kind(**values)
