from penumbra.care.modes import WATCHING, Mode


def test_away_returns_after_a_pause_unless_its_own_time_is_up():
    away = Mode("away", 1000, "Ann")
    paused = away.changed_to(Mode("paused", 100)).changed_to(Mode("paused", 200))
    assert (paused.name, paused.ends_t) == ("paused", 200)
    assert paused.after(200) == away
    assert paused.after(1000) == WATCHING
    assert paused.changed_to(WATCHING) == WATCHING


def test_a_pause_does_not_shorten_a_longer_one():
    assert Mode("paused", 7200).changed_to(Mode("paused", 3600)).ends_t == 7200
