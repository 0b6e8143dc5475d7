"""The optional language model. An SDK is imported only when its client is made."""

from optagent.llm.asking import Answer, ask
from optagent.llm.protocol import LLMClient, LLMError, LLMReply, LLMRequest, LLMUnavailable
from optagent.llm.providers import (
    make_anthropic_client,
    make_gemini_client,
    make_local_client,
    make_openai_client,
)

__all__ = [
    "Answer",
    "LLMClient",
    "LLMError",
    "LLMReply",
    "LLMRequest",
    "LLMUnavailable",
    "ask",
    "make_anthropic_client",
    "make_gemini_client",
    "make_local_client",
    "make_openai_client",
]
