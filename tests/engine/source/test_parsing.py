import gc
import time
from concurrent.futures import ThreadPoolExecutor

from scrubjay.source.parsing import parse_literal, parse_module


def test_threads_can_parse_while_the_collector_switches_between_them():
    def pause(*_):
        time.sleep(0.0001)

    def parse(depth):
        return parse(depth - 1) if depth else len(parse_module("x = [a + 1]\n" * 500).body)

    gc.callbacks.append(pause)
    try:
        with ThreadPoolExecutor(2) as pool:
            assert list(pool.map(parse, range(8))) == [500] * 8
    finally:
        gc.callbacks.remove(pause)


def test_a_literal_is_read_without_a_warning(recwarn):
    assert parse_literal(r" ['\d', -1]") == ["\\d", -1]
    assert not recwarn.list
