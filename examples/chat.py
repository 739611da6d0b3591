"""Chats with a Llama-style model from Hugging Face, and prints its tokens as they come.

    pip install huggingface_hub "tokenizers>=0.21"
    python examples/chat.py HuggingFaceTB/SmolLM2-135M-Instruct

Each line that you type is a message. Ctrl-C cuts an answer short, and the end of the input ends the chat.
"""

import argparse
import contextlib
import functools
import json
import sys
import time
from pathlib import Path

import llama
from tokenizers import Tokenizer
from tokenizers.decoders import DecodeStream

import paddle

# By a token that tells the format: how a chat starts, a message's header, and a message's end.
FORMATS = {
    "<|im_start|>": ("", "<|im_start|>{}\n", "<|im_end|>\n"),
    "<|start_header_id|>": ("<|begin_of_text|>", "<|start_header_id|>{}<|end_header_id|>\n\n", "<|eot_id|>"),
}


def folder_of(model):
    if Path(model).is_dir():
        return Path(model)
    from huggingface_hub import snapshot_download

    return Path(snapshot_download(model, allow_patterns=["*config.json", "tokenizer.json", "model*.safetensors"]))


def settings(file):
    return json.loads(file.read_text("utf-8-sig")) if file.exists() else {}


def chat_format(tokenizer):
    """A function from messages to the text that the model continues, in the format whose marks the tokenizer has.

    The model's own template is a program, so it is not run.
    """
    for mark, (start, header, end) in FORMATS.items():
        if tokenizer.token_to_id(mark) is not None:
            return functools.partial(formatted, start, header, end)
    raise ValueError("its tokenizer has the marks of neither ChatML nor Llama 3; choose a model that was tuned to chat")


def formatted(start, header, end, messages):
    turns = [header.format(message["role"]) + message["content"] + end for message in messages]
    return start + "".join(turns) + header.format("assistant")


def stop_tokens(folder):
    stops = (settings(folder / "config.json") | settings(folder / "generation_config.json")).get("eos_token_id")
    return stops if isinstance(stops, list) else [stops]


def answer(tokens, tokenizer):
    """Prints the tokens' text as they come, and their speed. Returns the text."""
    decoder, pieces, times = DecodeStream(skip_special_tokens=True), [], [time.perf_counter()]
    with contextlib.suppress(KeyboardInterrupt):
        for token in tokens:
            times.append(time.perf_counter())
            pieces.append(decoder.step(tokenizer, token) or "")  # None in the middle of a character
            print(pieces[-1], end="", flush=True)
    print(flush=True)
    if len(pieces) > 1:
        rate = (len(pieces) - 1) / (times[-1] - times[1])
        print(f"[first token after {times[1] - times[0]:.2f} s, then {rate:.0f} a second]", file=sys.stderr)
    return "".join(pieces)


def chat(arguments):
    folder = folder_of(arguments.model)
    generator = llama.Generator(llama.load(folder, arguments.precision))
    tokenizer = Tokenizer.from_str((folder / "tokenizer.json").read_text("utf-8-sig"))
    template, stops = chat_format(tokenizer), stop_tokens(folder)
    messages = [{"role": "system", "content": arguments.system}] if arguments.system else []
    if arguments.seed is not None:
        paddle.seed(arguments.seed)
    with contextlib.suppress(EOFError, KeyboardInterrupt):
        while True:
            messages.append({"role": "user", "content": input("> " if sys.stdin.isatty() else "")})
            prompt = tokenizer.encode(template(messages), add_special_tokens=False).ids
            tokens = generator.stream(prompt, arguments.max_tokens, stops, arguments.temperature, arguments.top_p)
            messages.append({"role": "assistant", "content": answer(tokens, tokenizer)})


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", help="a name on Hugging Face, or a folder")
    parser.add_argument("--precision", choices=llama.PRECISIONS, default="stored", help="of the weights")
    parser.add_argument("--temperature", type=float, default=0.6, help="0 always takes the likeliest token")
    parser.add_argument("--top-p", type=float, default=0.9, help="draw from the likeliest tokens that reach this sum")
    parser.add_argument("--max-tokens", type=int, default=512, help="in one answer")
    parser.add_argument("--system", default="You are a helpful assistant.", help="the system message")
    parser.add_argument("--seed", type=int)
    arguments = parser.parse_args()
    if not (arguments.temperature >= 0 and 0 < arguments.top_p <= 1):
        parser.error("--temperature can't be negative, and --top-p must be above 0 and at most 1")
    try:
        chat(arguments)
    except (OSError, ValueError, RuntimeError) as error:
        sys.exit(f"{arguments.model}: {error}")


if __name__ == "__main__":
    main()
