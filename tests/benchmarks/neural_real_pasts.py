"""Does an offered past really lead to the present? Real Python decides, with no walker involved.

The function is started with the past's variables, made to jump to the past's line, and run for one
step. A past at a `for` line, at a call, or with values that are not literals is never accepted this
way, since its state holds more than its variables.
"""

import ast
import contextlib
import io
import sys

MOST_LINES = 5_000


class _Arrived(BaseException):
    pass


class _Enterable(ast.NodeTransformer):
    """Python refuses to jump into a `for` loop, but not into a `while` loop."""

    def visit_For(self, node):
        self.generic_visit(node)
        test = ast.copy_location(ast.Name("__more__", ast.Load()), node)
        test.end_lineno, test.end_col_offset = node.lineno, node.col_offset + 1
        return ast.copy_location(ast.While(test, node.body, node.orelse), node)


def leads_to(source, past, present):
    tree = ast.parse(source)
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    function = next((node for node in functions if node.name == past.function), None)
    loops = [node.lineno for node in ast.walk(tree) if isinstance(node, ast.For)]
    if function is None or past.event != "line" or past.line in loops:
        return False
    try:
        values = {name: ast.literal_eval(text) for name, text in past.locals.items()}
    except (ValueError, SyntaxError):
        return False
    _Enterable().visit(function)
    # The old parameters stay local, whether or not the past has them bound.
    unbound = {each.arg for each in ast.walk(function.args) if isinstance(each, ast.arg)}
    opening = ast.parse(f"if __more__: {' = '.join([*unbound - values.keys(), '0'])}").body[0]
    for node in ast.walk(opening):
        node.lineno = node.end_lineno = function.lineno
    function.body.insert(0, opening)
    function.args = ast.parse(f"lambda {', '.join(values)}: 0", mode="eval").body.args
    names = {"__more__": 1}
    with contextlib.redirect_stdout(io.StringIO()):
        exec(compile(tree, "<past>", "exec"), names)
        reached = _one_step(names[function.name], values, past.line)
    return reached == (present.event, present.line, dict(present.locals), present.value)


def _one_step(function, values, line):
    reached, jumped, lines = None, False, 0

    def trace(frame, event, argument):
        nonlocal reached, jumped, lines
        lines += 1
        if lines > MOST_LINES:
            raise _Arrived
        if frame.f_back.f_code is not _one_step.__code__ or event == "call":
            return trace
        if not jumped:
            frame.f_lineno, jumped = line, True
            return trace
        value = None if event == "line" else repr(argument[1] if event == "exception" else argument)
        reached = (event, frame.f_lineno, {k: repr(v) for k, v in frame.f_locals.items()}, value)
        raise _Arrived

    sys.settrace(trace)
    try:
        function(**values)
    except (_Arrived, Exception):
        pass
    finally:
        sys.settrace(None)
    return reached
