from scrubjay.prediction.operations import Operation
from scrubjay_models.bundled import vocabulary
from scrubjay_models.training.examples import make_example


def test_an_answer_that_cannot_be_spelled_is_taught_as_declining():
    assert make_example(Operation("method", "upper", ("é",))).reply == [vocabulary.UNKNOWN]
