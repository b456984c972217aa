"""The base of every typed answer. Importing pydantic is slow, so import this when a call is due."""

from functools import cache
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

Schema = dict[str, Any]


class Verdict(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            return cls.model_validate_json(text)
        except ValidationError as error:
            # pydantic's own message quotes the input, which may hold a secret.
            first = error.errors(include_input=False)[0]
            field = ".".join(map(str, first["loc"]))
            raise ValueError(f"{field} {first['msg']}".strip()) from None


@cache
def schema_of(answer: type[Verdict]) -> Schema:
    """What a model is asked for, in the subset of JSON Schema that every backend enforces.

    Every field is required there, though `parse` may do without it. To ask for more than `parse`
    insists on, such as one of some words, give the field a `WithJsonSchema`.
    """
    full = answer.model_json_schema()
    return _portable(full, full.get("$defs", {}))


def _portable(schema: Schema, definitions: dict[str, Schema]) -> Schema:
    if "$ref" in schema:
        return _portable(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in schema:
        return {"type": [option["type"] for option in schema["anyOf"]]}
    portable: Schema = {key: schema[key] for key in ("type", "enum") if key in schema}
    if "items" in schema:
        portable["items"] = _portable(schema["items"], definitions)
    if "properties" in schema:
        fields = schema["properties"]
        portable["properties"] = {name: _portable(fields[name], definitions) for name in fields}
        portable["required"] = list(fields)
        portable["additionalProperties"] = False
    return portable
