"""A GGUF of Qwen3's architecture, of about a megabyte, whose weights make it give one reply to any prompt.

Each token's embedding is its own axis, and the one layer adds nothing, so the output matrix is a table of which token
follows which. Other text costs a token a byte, so a prompt's count of tokens shows what the template made of it.
"""

import re

import gguf
import numpy as np
from gguf.vocab import bytes_to_unicode

CALL = '\n{"name": "read_file", "arguments": {"path": "output"}}\n'
REPLY = ["<tool_call>", CALL, "</tool_call>"]
CONTROL = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
WHOLE = [*REPLY, "<think>", "</think>", "<tool_response>", "</tool_response>"]
WIDTH, HEADS = 384, 3


def count_tokens(prompt):
    one_byte_each = re.sub("|".join(map(re.escape, CONTROL + WHOLE)), ".", prompt)
    return len(one_byte_each.encode())


def write_tiny_qwen3(path, call=CALL):
    letters = bytes_to_unicode()
    merge = (letters[1], letters[2])  # A vocabulary must have one, and no prompt holds these bytes.
    plain = [*(letters[byte] for byte in range(256)), "".join(merge)]
    tokens = plain + CONTROL + WHOLE
    kinds = {gguf.TokenType.NORMAL: plain, gguf.TokenType.CONTROL: CONTROL, gguf.TokenType.USER_DEFINED: WHOLE}

    writer = gguf.GGUFWriter(path, "qwen3")
    writer.add_file_type(gguf.LlamaFileType.ALL_F32)
    writer.add_block_count(1)
    writer.add_context_length(32768)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(32)
    writer.add_head_count(HEADS)
    writer.add_head_count_kv(HEADS)
    writer.add_key_length(WIDTH // HEADS)
    writer.add_value_length(WIDTH // HEADS)
    writer.add_rope_freq_base(1e6)
    writer.add_layer_norm_rms_eps(1e-6)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("qwen2")
    writer.add_token_list([call if token == CALL else token for token in tokens])
    writer.add_token_types([kind for kind, of_kind in kinds.items() for _ in of_kind])
    writer.add_token_merges([" ".join(merge)])
    writer.add_bos_token_id(tokens.index("<|endoftext|>"))
    writer.add_eos_token_id(tokens.index("<|im_end|>"))
    writer.add_add_bos_token(False)
    for name, tensor in _weights(tokens, last_of_prompt=letters[ord("\n")]).items():
        writer.add_tensor(f"{name}.weight", tensor.astype(np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _weights(tokens, last_of_prompt):
    follows = dict(zip([last_of_prompt, *REPLY], [*REPLY, "<|im_end|>"], strict=True))
    output = np.zeros((len(tokens), WIDTH))
    for number, token in enumerate(tokens):
        output[tokens.index(follows.get(token, "<|im_end|>")), number] = 5
    return {
        "token_embd": np.eye(len(tokens), WIDTH),
        "output": output,
        **{name: np.ones(WIDTH) for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm")},
        **{f"blk.0.attn_{name}_norm": np.ones(WIDTH // HEADS) for name in ("q", "k")},
        **{f"blk.0.attn_{name}": np.zeros((WIDTH, WIDTH)) for name in ("q", "k", "v", "output")},
        **{f"blk.0.ffn_{name}": np.zeros((32, WIDTH)) for name in ("gate", "up")},
        "blk.0.ffn_down": np.zeros((WIDTH, 32)),
    }
