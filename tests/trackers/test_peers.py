import aerotrack
from aerotrack.core.boxes import overlap


def test_opencvs_nanotrack_runs_and_takes_a_correction(usable, images, scene):
    tracker = aerotrack.create(usable("opencv-nano"))
    tracker.init(images[0], (20, 20, 40, 30))
    tracker.correct(images[1], scene.box(1))
    assert overlap(tracker.update(images[2]).box, scene.box(2)) > 0.5
