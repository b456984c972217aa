"""The base of every typed answer. Importing pydantic is slow, so import this when a call is due."""

from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError


class Verdict(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            return cls.model_validate_json(text)
        except ValidationError as error:
            # pydantic's own message quotes the input, which may hold a secret.
            first = error.errors(include_input=False)[0]
            raise ValueError(f"{'.'.join(map(str, first['loc']))} {first['msg']}".strip()) from None
