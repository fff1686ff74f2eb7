"""The rules about extensions: packages that are compiled against a framework or CUDA, such as vllm or flash-attn.

They are imported only when a question has further packages.
"""
