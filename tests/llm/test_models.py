import pytest

from culi_learn.llm.models import same_model, takes_effort


@pytest.mark.parametrize(
    "model",
    [
        "haiku",
        "Sonnet[1m]",
        "flash-lite",
        "claude-haiku-5-5",
        "claude-fable-5-1",
        "claude-opus-4-5-20251101",
        "claude-sonnet-4-6@default",
        "us.anthropic.claude-haiku-5-5",
        "arn:aws:bedrock:us-east-1:1:inference-profile/global.anthropic.claude-opus-4-6-v1",
        "anthropic/claude-sonnet-4.6",
        "openai/gpt-6-luna",
        "gpt-5-mini-2025-08-07",
        "o4-mini",
        "models/gemini-3.8-flash",
    ],
)
def test_a_newer_model_takes_an_effort_however_it_is_spelled(model):
    assert takes_effort(model)


@pytest.mark.parametrize(
    "model",
    [
        "claude-haiku-4-5",
        "claude-sonnet-4-5@20250929",
        "claude-opus-4-20250514",
        "claude-3-5-haiku-latest",
        "eu.anthropic.claude-haiku-4-5-20251001-v1:0",
        "anthropic/claude-haiku-4.5",
        "gemini-2.5-flash",
        "gpt-4.1-mini",
        "gpt-4o",
        "gpt-5-chat-latest",
        "olmo-3:7b",
        "our-deployment",
        "",
    ],
)
def test_an_older_or_unknown_model_takes_no_effort(model):
    assert not takes_effort(model)


def test_a_clouds_spelling_is_the_same_model():
    assert same_model("us.anthropic.claude-haiku-4-5-20251001-v1:0", "claude-haiku-4-5")
    assert not same_model("us.anthropic.claude-haiku-4-5-20251001-v1:0", "haiku")
