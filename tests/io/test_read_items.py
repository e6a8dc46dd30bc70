import os
import threading

import pytest

import convkern as ck


@pytest.mark.parametrize(
    "text",
    [
        "(S (A a) (B b))\n",
        "# trees\n( (S\n   (A a)\n   (B b)))\n",
        "yes or no\t(S (A a) (B b))\n",
        "((a)A,(b)B)S;\n",
        "[&R] ((a:1)A,(b:2)B)S;\n",
    ],
)
def test_trees_are_recognised(saved, text):
    assert list(ck.read_items(saved(text))) == list(ck.read_trees(saved(text)))


@pytest.mark.parametrize(
    "text", ["My trees\n(S a)\n(S b)\n", "yes (S a)\n", "(a) first\n(b) next\n"]
)
def test_what_may_be_trees_is_not_read_as_text_unless_asked(saved, text):
    with pytest.raises(ValueError, match=r"line 1, column .* use the format 'lines'"):
        ck.read_items(saved(text))
    assert list(ck.read_items(saved(text), format="lines")) == text.splitlines()


def test_text_with_some_numbers_and_brackets_stays_text(saved):
    lines = ["Flat 3, 12 High Street", "Mill Lane (east)", "Old Road", "4 New Road"]
    assert list(ck.read_items(saved("\n".join(lines)))) == lines


def test_a_pipe_is_read_once_and_named_in_errors(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=["a,1,2\nb,3,4,x\n"], daemon=True).start()
    with pytest.raises(ValueError, match="pipe, line 2: 'x'"):
        ck.read_items(pipe)
