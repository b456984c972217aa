from culi_learn.mine import prompt
from culi_learn.signals.excerpt import FIXED_BYTES


def test_estimates_know_the_size_of_an_empty_request():
    assert prompt.request([], [], []).size_bytes == FIXED_BYTES
