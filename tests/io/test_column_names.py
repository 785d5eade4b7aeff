"""Columns are found by their usual names, and one that cannot be placed is named. Nothing is guessed."""

import pytest

import aerotrack
from aerotrack.core.errors import InputError
from aerotrack.detectors.detection_files import DetectionFile
from aerotrack.io.mark_files import read_marks
from aerotrack.io.saved_tracks import read_tracks
from aerotrack.io.sources.opening import open_source
from aerotrack.pipeline.batches import read_manifest


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "table").write_bytes(text.encode(encoding))
        return tmp_path / "table"

    return save


@pytest.mark.parametrize(
    "text",
    [
        "frame,xmin,ymin,width,height,score\n7,100,200,40,20,0.9",
        "frame,x_center,y_center,w,h,conf\n7,120,210,40,20,0.9",
        "Score;Frame No;X1;Y1;X2;Y2\n0,9;7;100;200;140;220",
        "frame x0 y0 x1 y1 prob\n7 100 200 140 220 .9",
        "Frame #\tLeft (px)\tTop (px)\tRight (px)\tBottom (px)\tConfidence\n7\t100\t200\t140\t220\t0.9",
        "frame,id,bb_left,bb_top,bb_width,bb_height,conf,x,y,z\n7,-1,100,200,40,20,0.9,-1,-1,-1",
        "frame,id,left,top,width,height,conf,x,y,z\n7,-1,100,200,40,20,0.9,-1,-1,-1",
        "frame,width,height,xmin,ymin,xmax,ymax,score\n7,1920,1080,100,200,140,220,0.9",
        ",frameIndex,bboxX,bboxY,bboxW,bboxH,score\n0,7,100,200,40,20,0.9",
        "# frame x y w h score\n7 100 200 40 20 0.9",
        "# columns: frame x y w h score\n7 100 200 40 20 0.9",
        "# frame x y w h score\n1 7 100 200 40 20 0.9",
    ],
)
def test_detections_are_read_by_name(saved, text):
    found = DetectionFile(saved(text))[6]
    assert (found.boxes.tolist(), found.scores.tolist()) == ([[100, 200, 40, 20]], [0.9])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("frame,x_center,y_center,w,h,score\n1,.5,.5,.1,.2,.9", "shares of the frame"),
        ("1,-1,.5,.5,.1,.2,.9", "shares of the frame"),
        ("frame,links,oben,width,height,score\n1,100,200,40,20,.9", "'links', 'oben'"),
        ("Bild,Nr,a,b,c,d,e\n1,1,100,200,40,20,.9", "'Bild'"),
        ("frame,x,y,w,h,certainty\n1,100,200,40,20,.1", "'certainty'"),
        ("time,x,y,w,h,score\n1,100,200,40,20,.9", "frame"),
        ("frame,x,left,y,w,h\n1,100,100,200,40,20", "two columns for x"),
    ],
)
def test_detections_that_cannot_be_placed_are_named(saved, text, cause):
    with pytest.raises(InputError, match=cause):
        DetectionFile(saved(text))


@pytest.mark.parametrize(
    "header", ["Frame No,object_id", "frame_number,Track ID", "FrameIdx,tracker_id", "time,id", "Time (s),target-id"]
)
def test_targets_are_read_by_name(saved, video, header):
    first, second = ("0.2", "0:00.3") if header.lower().startswith("time") else (6, 9)
    marks = read_marks(saved(f"{header},x,y,w,h\n{first},4,1,2,30,40\n{second},5,1,2,30,40"), open_source(video))
    assert [(mark.frame, mark.id) for mark in marks] == [(6, 4), (9, 5)]


@pytest.mark.parametrize("header", ["Bild,id", "frame,Objekt", "time (ms),id", "timestamp,id", ",id"])
def test_a_column_that_might_be_the_frame_or_the_id_is_named(saved, video, header):
    with pytest.raises(InputError, match="is not understood, and there is none for"):
        aerotrack.track(video, tracker="kcf", targets=saved(f"{header},x,y,w,h\n6,4,1,2,30,40"))


def test_any_other_column_is_named_and_the_rest_is_read(saved, caplog):
    path = saved("frame,id,Klasse,x,y,w,h,Notes,\n6,4,Auto,1,2,30,40,fine,")
    assert read_marks(path)[0][:3] == (6, 4, (1, 2, 30, 40))
    assert read_tracks(path)["box"].tolist() == [[1, 2, 30, 40]]
    assert caplog.text.count("the column 'Klasse' is not understood") == 2


@pytest.mark.parametrize(
    ("header", "row"),
    [("label,category", "car,vehicle"), ("class,label", "2,car"), ("cls,class_name", "2,car")],
)
def test_of_two_columns_that_could_be_the_label_the_surer_one_is_read(saved, header, row):
    path = saved(f"frame,x,y,w,h,{header}\n1,1,2,30,40,{row}")
    assert read_marks(path)[0].label == DetectionFile(path)[0].labels[0] == "car"


def test_a_source_and_a_state_are_read_beside_columns_of_like_names(saved):
    path = saved("clip,source,status,state,x,y,w,h\nmorning,a.mp4,checked,lost,1,2,30,40")
    ((source, rows),) = read_manifest(path).items()
    assert (source.name, rows["state"].tolist()) == ("a.mp4", ["lost"])


@pytest.mark.parametrize("read", [read_marks, read_tracks, DetectionFile])
@pytest.mark.parametrize(("encoding", "label"), [("cp1251", "машина"), ("cp1252", "vélo"), ("gbk", "汽车")])
def test_text_that_is_not_unicode_is_refused(saved, read, encoding, label):
    text = f"frame,id,label,x,y,w,h\n1,1,{label},1,2,30,40\n"
    with pytest.raises(InputError, match=r"line 2\). Save it as UTF-8"):
        read(saved(text, encoding))
    for unicode in ("utf-8-sig", "utf-16", "utf-32"):
        assert read_marks(saved(text, unicode))[0].label == label


def cvat(meta, *task_ids):
    box = '<box frame="3" xtl="20" ytl="40" xbr="100" ybr="80"/>'
    tracks = "".join(f'<track id="{key}" task_id="{task}">{box}</track>' for key, task in enumerate(task_ids))
    return f"<annotations><meta>{meta}</meta>{tracks}</annotations>"


def task(width, height):
    return f"<task><original_size><width>{width}</width><height>{height}</height></original_size></task>"


@pytest.mark.parametrize(
    ("meta", "box"),
    [
        (task(640, 360), (20, 40, 80, 40)),
        (task(1280, 720), (10, 20, 40, 20)),
        (f"<project><tasks>{task(320, 180)}</tasks></project>", (40, 80, 160, 80)),
    ],
)
def test_cvat_boxes_are_scaled_to_the_source(saved, video, meta, box):
    assert read_marks(saved(cvat(meta, 7)), open_source(video))[0][:3] == (3, 0, box)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (cvat(f"<project><tasks>{task(640, 360) * 2}</tasks></project>", 7, 8), "project of 2 tasks"),
        (cvat(f"<project><tasks>{task(640, 360) * 2}</tasks></project>", 8), "project of 2 tasks"),
        (cvat("", 7, 8, 9), "project of 3 tasks"),
        (cvat(task(360, 640), 7), "another shape"),
    ],
)
def test_cvat_boxes_of_another_video_are_refused(saved, video, text, cause):
    with pytest.raises(InputError, match=cause):
        aerotrack.track(video, tracker="kcf", targets=saved(text))
