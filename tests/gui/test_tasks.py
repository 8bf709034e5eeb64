import threading

import pytest

from tileviz.engine.errors import UserError
from tileviz.gui.machinery.tasks import Job, Runner


@pytest.fixture
def job(application):
    runner = Runner()
    yield Job(runner, "Working")
    runner.close()


def echo(value, progress):
    return value


def held(gate, progress):
    progress.partial("early")
    while not gate.wait(0.005):
        progress.check()
    return "late"


def test_a_superseded_result_is_never_shown_even_if_already_posted(job, qtbot):
    seen = []
    job.changed.connect(lambda: seen.append(job.value))
    job.request(echo, "old")
    job.join()
    job.request(echo, "middle")
    job.request(echo, "new")
    qtbot.waitUntil(lambda: not job.running)
    assert seen == ["new"]


def test_the_old_value_stands_in_only_for_the_same_subject(job, qtbot):
    job.request(echo, 1, subject="a")
    qtbot.waitUntil(lambda: job.value == 1)
    job.request(echo, 2, subject="a")
    assert (job.value, job.standing_in) == (1, True)
    job.request(echo, 3, subject="b")
    assert job.value is None


def test_a_stopped_job_keeps_its_partial_result_and_resumes(job, qtbot):
    gate = threading.Event()
    job.request(held, gate)
    qtbot.waitUntil(lambda: job.value == "early")
    job.stop()
    job.request(held, gate)
    assert (job.running, job.stopped, job.value) == (False, True, "early")
    gate.set()
    job.resume()
    qtbot.waitUntil(lambda: job.value == "late")


@pytest.mark.parametrize(("error", "shown"), [(UserError("No."), "No."), (KeyError("k"), "KeyError")])
def test_errors_become_text(job, qtbot, error, shown):
    def fail(progress):
        raise error

    job.request(fail)
    qtbot.waitUntil(lambda: not job.running)
    assert shown in job.error


def test_a_task_that_waits_for_the_window_to_draw_runs_even_if_the_window_waits_for_it(job, qtbot):
    drawn = job.parent().drawn
    job.parent().draw_first()
    job.request(lambda progress: drawn.is_set())
    job.join()
    qtbot.waitUntil(drawn.is_set)
    qtbot.waitUntil(lambda: not job.running)
    assert job.value is False
