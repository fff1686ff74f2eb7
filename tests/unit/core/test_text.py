import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._core.text import decode

UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
WESTERN = ["gpu01\r\ngpu02\r\n", "# für alle\ngpu01\n", "host,user\ngpu1,josé\n", "gpu01\xa0\ngpu02\n", "error: ‘foo’"]
CHINESE = ["host,lab\ngpu01,视觉\n", "ImportError：DLL load failed: 找不到指定的程序。"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(text, encoding) for text in WESTERN for encoding in (*UNICODE, "cp1252")]
    + [(text, encoding) for text in CHINESE for encoding in (*UNICODE, "gbk")],
)
def test_text_as_people_save_it(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gbk"])
def test_an_error_at_the_end_of_a_long_coloured_log(encoding):
    text = "Epoch 1/10 loss 0.34 \x1b[32mok\x1b[0m 10%\b\b\b20%\n" * 10_000 + CHINESE[1]
    assert decode(text.encode(encoding), ("gb18030",))[-40:] == text[-40:]


def test_a_log_that_is_cut_inside_a_character():
    assert decode("未找到命令。显卡".encode()[:-1]) == "未找到命令。显\ufffd"


@pytest.mark.parametrize("data", [b"", b"error" + bytes(500) + b"more"])
def test_what_has_no_encoding_is_read_as_utf_8(data):
    assert decode(data) == data.decode()


@pytest.mark.parametrize("cut", [slice(1, None), slice(2, None), slice(None, -2)])
def test_a_log_that_is_cut_inside_a_character_stays_utf_8(cut):
    line = "ImportError: libcudart.so.11.0: 无法打开共享对象文件: 没有那个文件或目录\n"
    assert line in decode(f"块\n{line}块".encode()[cut], ("gb18030",))
