import textwrap

from scrubjay.assistant.fixing.strategies.rewriting import Focus


def test_a_rewrite_keeps_the_comments_quotes_and_indentation_that_it_dropped():
    old = 'class A:\n\tdef f(self, x):\n\t\t"""Doc."""\n'
    old += '\t\t# Why.\n\t\ty = "a"\n\n\t\treturn x - y  # Note.\n'
    reply = """
        def f(self,x):
            if not x:  # Mine.
                return 0
            y = 'a'
            return x + y
        print(f(1))
    """
    merged = Focus("a.py", range(2, 8), "f", "", "").merged(old, textwrap.dedent(reply))
    assert merged == old.replace("x - y", "x + y").replace(
        "\t\ty", "\t\tif not x:\n\t\t\treturn 0\n\t\ty"
    )
