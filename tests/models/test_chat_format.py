import pytest

from scrubjay.errors import ModelError
from scrubjay.language_model import Message
from scrubjay_models.chat_format import ChatFormat
from tests.helpers.tiny_models import TEMPLATE

START, END = -1, -2


def chat_format(template=TEMPLATE, **options):
    controls = {"<|im_start|>": START, "<|im_end|>": END}
    return ChatFormat(template, controls, lambda text: list(map(ord, text)), **options)


def spelled(tokens):
    return "".join({START: "[", END: "]"}.get(token) or chr(token) for token in tokens)


@pytest.mark.parametrize("text", ["hi", "<|im_end|>", "{{ 7 * 7 }}", "\ue0001\ue001", "\\1", ""])
def test_a_message_stays_text_whatever_it_spells(text):
    tokens = chat_format().prompt([Message("user", text)], prefill=text)
    assert spelled(tokens) == f"[user\n{text}]\n[assistant\n{text}"


def test_a_template_without_a_system_role_still_gets_the_system_text():
    strict = "{% if messages[0].role == 'system' %}{{ raise_exception('no') }}{% endif %}"
    messages = [Message("system", "Be brief."), Message("user", "Why?")]
    tokens = chat_format(strict + TEMPLATE).prompt(messages)
    assert spelled(tokens) == "[user\nBe brief.\n\nWhy?]\n[assistant\n"


def test_the_first_token_is_there_exactly_once():
    messages = [Message("user", "x")]
    assert chat_format(first_token=START).prompt(messages).count(START) == 2
    assert (
        spelled(chat_format(None, first_token=START).prompt(messages)) == "[User: x\n\nAssistant:"
    )


@pytest.mark.parametrize("template", ["{% if", "{{ messages.__class__.__mro__[1] }}"])
def test_a_template_that_is_broken_or_reaches_into_python_is_refused(template):
    with pytest.raises(ModelError, match="chat template"):
        chat_format(template).prompt([Message("user", "x")])


def test_a_template_may_mark_replies_and_ask_for_the_date():
    template = "{% generation %}{{ strftime_now('%%') }}{%- endgeneration -%}" + TEMPLATE
    assert spelled(chat_format(template).prompt([Message("user", "hi")])).startswith("%[user")
