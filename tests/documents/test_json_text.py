import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from culi_learn.documents import json_text

KEYS = st.sampled_from(["a", "b", "//c", "é"])
VALUES = st.recursive(
    st.sampled_from([None, True, 1, "/* no */", 'x\\"//']),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)
GAPS = ["", "", " ", "\n  ", ' // a, "b]\n', "/* } */", "\r\n// c\r\n"]


def scattered(value, chance):
    """The value as JSON, with comments and spaces wherever they may stand."""
    text = ""
    for token in json.JSONEncoder().iterencode(value):
        text += chance.choice(GAPS) + token
    return text + chance.choice(GAPS)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(VALUES, VALUES, st.randoms(use_true_random=False))
def test_any_change_gives_the_new_value_and_keeps_every_comment(old, new, chance):
    text = scattered(old, chance)
    assert json_text.rewrite(text, old) == text
    changed = json_text.rewrite(text, new)
    assert json.dumps(json_text.parse(changed), sort_keys=True) == json.dumps(new, sort_keys=True)
    assert json_text.comments(changed) == json_text.comments(text)


@pytest.mark.parametrize(
    "text",
    [
        "{}",
        '{"a":[1,2],"n":1.50,"e":"\\u00e9"}',
        '{\n\t"a": 1 // why\n}\n',
        '// top\r\n{\r\n    "a": 1 /* why */\r\n    // "b": 2\r\n}',
        "{\n  // nothing yet\n}\n",
        '{"a": 1, "a": 2}',
    ],
)
def test_what_was_added_can_be_taken_away_to_the_byte(text):
    value = json_text.parse(text)
    longer = json_text.rewrite(text, value | {"hooks": {"Stop": [{"x": 1}]}})
    assert json_text.rewrite(longer, value) == text


def test_a_comment_stays_on_its_line():
    changed = json_text.rewrite('{\n  "a": 1 // why\n}', {"a": 1, "b": [2]})
    assert changed == '{\n  "a": 1, // why\n  "b": [\n    2\n  ]\n}'


def test_a_file_with_only_a_comment_gets_its_value_below():
    assert json_text.rewrite("// later", {"a": 1}) == '// later\n{\n  "a": 1\n}\n'


def test_an_error_names_the_true_line():
    with pytest.raises(ValueError, match="line 3"):
        json_text.parse("/* one\ntwo */ {\n,}")


def test_a_trailing_comma_is_taken_only_where_the_reader_asks():
    text = '{"a": [1, /* two */ ], "b,]": ",}", // last\n}'
    assert json_text.parse(text, allows_trailing_commas=True) == {"a": [1], "b,]": ",}"}
    with pytest.raises(ValueError, match="line 1"):
        json_text.parse(text)
