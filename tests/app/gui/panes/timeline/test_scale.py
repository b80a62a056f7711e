import random

from scrubjay_app.gui.panes.timeline.scale import Scale, zoomed


def test_a_step_is_found_where_it_is_drawn_at_any_zoom():
    chance = random.Random(5)
    for _ in range(300):
        whole = steps = range(chance.choice([1, 7, 500, 3_000_000_000]))
        for _ in range(5):
            steps = zoomed(steps, chance.choice([0.5, 1.4, 40]), chance.choice(steps), whole)
            assert steps and steps[0] in whole and steps[-1] in whole
            scale, step = Scale(steps, 80, 900), chance.choice(steps)
            assert scale.step_at(scale.x(step + 0.5)) == step
