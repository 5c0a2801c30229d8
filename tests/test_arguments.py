"""A wrong argument gets one line that names it, from every public function."""

import inspect
from fractions import Fraction

import numpy as np
import pytest

import striate
from striate.features import Extractor, FeatureTransformer

IMAGE = np.eye(16)


def public_functions():
    """Return, by full name, the functions whose docstrings have sections, as users' do."""
    top = [getattr(striate, name) for name in striate.__all__]
    members = [value for value in top if not inspect.ismodule(value)]
    for module in filter(inspect.ismodule, top):
        own = [n for n, v in vars(module).items() if inspect.getmodule(v) is module and n[0] != "_"]
        members += [getattr(module, name) for name in getattr(module, "__all__", own)]
    functions = [one for one in members if inspect.isfunction(one) and "---" in (one.__doc__ or "")]
    return {f"{one.__module__}.{one.__name__}": one for one in functions}


@pytest.mark.parametrize("name", sorted(public_functions()))
def test_every_plain_argument_of_every_function_is_checked(name):
    function = public_functions()[name]
    for parameter in inspect.signature(function).parameters.values():
        annotation = inspect.formatannotation(parameter.annotation).strip("'")
        if set(annotation.split(" | ")) <= {"float", "int", "bool", "str", "None", "PathLike"}:
            with pytest.raises(TypeError, match=rf"^{parameter.name} must be .*, not \[1, 2\]$"):
                function(**{parameter.name: [1, 2]})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: striate.jet(IMAGE, "2"), "sigma must be a number, not '2'"),
        (lambda: striate.jet(IMAGE, None), "sigma must be a number, not None"),
        (lambda: striate.jet(IMAGE, IMAGE), r"sigma .* not an array of shape \(16, 16\)"),
        (lambda: striate.jet(IMAGE, 2, 2.0), "order must be an integer, not 2.0"),
        (lambda: striate.jet(None, 2), "image must be an array"),
        (lambda: striate.phase_congruency(IMAGE, scales=2**40), "scales is 1099511627776"),
        (lambda: striate.LogGaborBank(["3"] * 999), "wavelengths must be"),
        (lambda: striate.LogGaborBank().pooled_energy(IMAGE, (4, 4, 4)), "cell must be"),
        (lambda: striate.rgff.decompose(IMAGE, bank=[3, 6]), "bank must be a LogGaborBank"),
        (lambda: striate.io.Outputs("t.csv", job=1), "files must be a list"),
        (lambda: Extractor(normalise="no"), "normalise must be True or False"),
        (lambda: FeatureTransformer(n_jobs="all").fit([IMAGE]), "n_jobs must be an integer"),
        (lambda: striate.psychophysics.agreement(list("abcd"), range(4)), "scores must hold"),
    ],
)
def test_the_message_is_one_short_line(call, message):
    with pytest.raises((TypeError, ValueError), match=message) as caught:
        call()
    assert "\n" not in str(caught.value) and len(str(caught.value)) < 160


@pytest.mark.parametrize("sigma", [2, np.float32(2), np.uint8(2), np.array(2.0), Fraction(2)])
def test_any_number_serves_as_a_number(sigma):
    found = striate.jet(IMAGE, sigma, np.int64(1))
    np.testing.assert_array_equal(found, striate.jet(IMAGE, 2.0, 1))
