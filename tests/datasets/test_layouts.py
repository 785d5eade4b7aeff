import csv
import json
from importlib.resources import files as files_of

import cv2
import numpy as np
import pytest
from got10k.datasets import NfS
from got10k.experiments import ExperimentGOT10k

import aerotrack
from aerotrack.core.errors import InputError
from aerotrack.datasets.opening import open_dataset
from aerotrack.evaluation.footage import open_footage

TWO = "5,6,7,8\n5,6,7,8\n"
NFS_ROW = '0 5 6 12 14 1 0 0 0 "car"\n'
# The files (a * makes images 1 and 2), then the name, sequence, origin and first image that they must give.
LAYOUTS = [
    ({"anno/UAV123/car2_s.txt": TWO, "data_seq/UAV123/car2_s/00000*.jpg": ""}, "UAV123", "car2_s", 1, "000001"),
    ({"anno/UAV123_10fps/car1_2.txt": TWO, "data_seq/UAV123_10fps/car1/00025*.jpg": "",
      "data_seq/UAV123_10fps/car1/000001.jpg": ""}, "UAV123_10fps", "car1_2", 1, "000251"),
    ({"anno/S0101_gt.txt": TWO, "UAV-benchmark-S/S0101/img00000*.jpg": ""}, "UAVDT", "S0101", 1, "img000001"),
    ({"annotations/uav01_00_s.txt": TWO, "sequences/uav01_00_s/img*.jpg": ""}, "VisDrone", "uav01_00_s", 1, "img1"),
    ({"Gull1/groundtruth_rect.txt": TWO, "Gull1/img/0000*.jpg": ""}, "DTB70", "Gull1", 1, "00001"),
    ({"David/groundtruth_rect.txt": TWO, "David/img/030*.jpg": "", "David/img/0300.jpg": "", "David/img/0001.jpg": ""},
     "OTB", "David", 1, "0300"),
    ({"Human4/groundtruth_rect.1.txt": "", "Human4/groundtruth_rect.2.txt": TWO, "Human4/img/*.jpg": ""},
     "OTB", "Human4", 1, "1"),
    ({"Ball/Ball_gt.txt": TWO, "Ball/Ball_frames.txt": "11,12", "Ball/img/001*.jpg": "", "Ball/img/000*.jpg": ""},
     "TC128", "Ball", 1, "0011"),
    ({"cat/cat-1/groundtruth.txt": TWO, "cat/cat-1/out_of_view.txt": "0,0", "cat/cat-1/img/*.jpg": ""},
     "LaSOT", "cat-1", 1, "1"),
    ({"list.txt": "a\n", "a/groundtruth.txt": TWO, "a/absence.label": "0\n0\n", "a/*.jpg": ""}, "GOT-10k", "a", 0, "1"),
    ({"list.txt": "a\r\n", "a/groundtruth.txt": "5,7,11,6,12,13,6,14\n" * 2, "a/color/*.jpg": ""}, "VOT", "a", 0, "1"),
    ({"a/30/a.txt": NFS_ROW * 17, "a/30/a/*.jpg": ""}, "NfS30", "a", 0, "1"),
    ({"a/GroundTruth.txt": TWO, "a/*.png": "", "notes/todo.txt": ""}, "mine", "a", 0, "1"),
]  # fmt: skip


def lay_out(root, files):
    for pattern, text in files.items():
        for name in {pattern.replace("*", digit) for digit in "12"}:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
    return root


@pytest.mark.parametrize(("files", "name", "sequence", "origin", "first"), LAYOUTS)
def test_each_layout_is_recognised_inside_an_unpacked_archive(tmp_path, files, name, sequence, origin, first):
    dataset = open_dataset(lay_out(tmp_path / "mine", files).parent)
    [found] = dataset.sequences
    assert (dataset.name, found.name, dataset.origin) == (name, sequence, origin)
    assert found.truth.tolist() == [[5, 6, 7, 8]] * 2
    frames = open_footage(found).files
    assert (frames[0].stem, len(frames)) == (first, 2)


@pytest.mark.parametrize("name", ["UAV123", "UAV123_10fps", "UAV20L"])
def test_uav123_ranges_match_the_toolkit(shared, name):
    folder = shared / "benchmarks" / name
    found = {
        (s.name, s.footage.path.name, str(s.footage.first), str(s.footage.first + len(s.truth) - 1))
        for s in open_dataset(folder).sequences
    }
    assert found == set(map(tuple, csv.reader((folder / "ranges.csv").read_text().split()[1:])))


def test_uav20l_is_chosen_by_its_annotation_folder(tmp_path):
    lay_out(tmp_path, {"anno/UAV123/a_1.txt": TWO, "anno/UAV20L/a.txt": TWO, "data_seq/UAV123/a/*.jpg": ""})
    assert open_dataset(tmp_path).name == "UAV123"
    assert len(open_footage(open_dataset(tmp_path / "anno/UAV20L").sequences[0]).files) == 2


def test_annotations_may_be_kept_elsewhere(tmp_path):
    lay_out(tmp_path, {"UAV-benchmark-S/S0101/*.jpg": "", "kit/anno/S0101_gt.txt": TWO})
    lay_out(tmp_path, {"kit/anno/att/S0101_att.txt": "0,1,0,0,0,0,0,0,0"})
    with pytest.raises(InputError, match=r"no annotations for S0101.*--annotations"):
        open_dataset(tmp_path / "UAV-benchmark-S")
    dataset = open_dataset(tmp_path / "UAV-benchmark-S", annotations=tmp_path / "kit")
    assert dataset.attributes == {"Camera motion": [0]}


def test_flagged_frames_are_absent(tmp_path):
    lay_out(
        tmp_path,
        {"a-1/groundtruth.txt": TWO * 2, "a-1/out_of_view.txt": "0,1,0,0", "a-1/full_occlusion.txt": "0,0,0,1"},
    )
    assert np.isnan(open_dataset(tmp_path).sequences[0].truth[:, 0]).tolist() == [False, True, False, True]


def test_a_missing_image_is_named(tmp_path):
    lay_out(tmp_path, {"a/groundtruth.txt": TWO * 2, "a/*.jpg": "", "a/4.jpg": ""})
    with pytest.raises(InputError, match="image 3 is missing"):
        open_footage(open_dataset(tmp_path).sequences[0])


def test_unknown_folders_and_sequences_are_named(tmp_path):
    with pytest.raises(InputError, match="not laid out"):
        open_dataset(tmp_path)
    with pytest.raises(InputError, match="no sequence b"):
        open_dataset(lay_out(tmp_path, {"a/groundtruth.txt": TWO}), ["A", "b"])


def lasot(root, *names, by_class=True):
    for name in names:
        folder = f"{name.rpartition('-')[0]}/{name}" if by_class else name
        lay_out(root, {f"{folder}/groundtruth.txt": TWO, f"{folder}/out_of_view.txt": "0,0"})
    return root


def named(dataset):
    return dataset.name, [sequence.name for sequence in dataset.sequences]


@pytest.mark.parametrize("by_class", [True, False])
@pytest.mark.parametrize(
    ("place", "text"),
    [
        ("all/testing_set.txt", "cat-2\ndog-3"),
        ("testing_set.txt", "\ufeffcat-2\r\ndog-3\r\n\r\n"),
        ("all/Testing_Set.txt", "cat/cat-2 \ndog/Dog-3\n"),
    ],
)
def test_lasot_is_the_sequences_in_its_list(tmp_path, caplog, place, text, by_class):
    lasot(lay_out(tmp_path, {place: text}) / "all", "cat-1", "cat-2", "cat-20", "dog-3", by_class=by_class)
    for folder in (tmp_path, tmp_path / "all"):
        assert named(open_dataset(folder)) == ("LaSOT", ["cat-2", "dog-3"])
    assert set(caplog.messages) == {"LaSOT is its test split, so 2 other sequences are left out."}


def test_lasot_without_a_list_is_the_published_split(tmp_path):
    splits = json.loads((files_of("got10k.datasets") / "lasot.json").read_text())
    dataset = open_dataset(lasot(tmp_path, *splits["train"], *splits["test"], "atv-1"))
    assert named(dataset) == ("LaSOT", sorted(splits["test"]))
    assert dataset.left_out == ()


def test_other_parts_of_lasot_do_not_pass_for_it(tmp_path, caplog):
    assert open_dataset(lasot(tmp_path / "a", "cat-2")).name == "LaSOT-train"
    assert open_dataset(lasot(tmp_path / "b", "atv-1", "atv-2")).name == "LaSOT-ext"
    both = lasot(lay_out(tmp_path / "c", {"testing_set.txt": "cat-1\ncat-3"}), "cat-1", "cat-2")
    assert named(open_dataset(both, ["cat-1"])) == ("LaSOT", ["cat-1"])
    assert named(open_dataset(both, ["cat-1", "cat-2"])) == ("LaSOT-custom", ["cat-1", "cat-2"])
    assert open_dataset(both).left_out == ("cat-3",)
    assert "The folder lacks cat-3." in caplog.text


def test_bench_and_score_keep_to_lasots_test_split(tmp_path, images):
    root = lasot(lay_out(tmp_path / "all", {"testing_set.txt": "cat-2"}), "cat-1", "cat-2")
    (root / "cat/cat-2/img").mkdir()
    for number in (1, 2):
        cv2.imwrite(root / f"cat/cat-2/img/{number}.jpg", images[0])
    outcome = aerotrack.bench(root, trackers=["toy_trackers:Still"], output=tmp_path / "run", jobs=1)
    assert (outcome.computed, outcome.failures) == (1, [])
    (score,) = aerotrack.score(root, tmp_path / "run")
    assert list(score.by_sequence) == ["cat-2"]


def test_training_splits_are_named(tmp_path):
    for split in ("train", "val", "test-dev"):
        lay_out(tmp_path / f"visdrone/VisDrone2019-SOT-{split}", {"annotations/uav01_00_s.txt": TWO})
    names = [open_dataset(folder).name for folder in sorted((tmp_path / "visdrone").iterdir())]
    assert names == ["VisDrone", "VisDrone-train", "VisDrone-val"]
    with pytest.raises(InputError, match="one of its splits: VisDrone2019-SOT-test-dev, "):
        open_dataset(tmp_path / "visdrone")
    lay_out(tmp_path / "got/train", {"list.txt": "GOT-10k_Train_1", "GOT-10k_Train_1/groundtruth.txt": TWO})
    assert open_dataset(tmp_path / "got").name == "GOT-10k-train"


def nfs(root, fps, rows, numbers):
    return lay_out(root, {f"a/{fps}/a.txt": NFS_ROW * rows} | {f"a/{fps}/a/{number:05}.jpg": "" for number in numbers})


@pytest.mark.parametrize(
    ("fps", "rows", "images"), [(30, 9, 10), (30, 10, 9), (30, 72, 10), (30, 73, 9), (240, 9, 10), (240, 10, 9)]
)
def test_nfs_leaves_out_a_spare_image_or_box_as_got10k_does(tmp_path, fps, rows, images):
    their_images, their_boxes = NfS(str(nfs(tmp_path, fps, rows, range(1, images + 1))), fps)[0]
    (sequence,) = open_dataset(tmp_path).sequences
    assert list(map(str, open_footage(sequence).files)) == their_images
    assert sequence.truth.tolist() == their_boxes.tolist()


@pytest.mark.parametrize(
    ("rows", "numbers", "cause"), [(32, [1, 2, 4], "image 3 is missing"), (2, [1, 2, 3, 4], "4 images for 2 boxes")]
)
def test_nfs_names_any_other_mismatch(tmp_path, rows, numbers, cause):
    with pytest.raises(InputError, match=cause):
        open_footage(open_dataset(nfs(tmp_path, 30, rows, numbers)).sequences[0])


def test_got10ks_own_results_are_scored_with_their_times(tmp_path, caplog):
    lay_out(tmp_path / "val", {"list.txt": "a", "a/groundtruth.txt": TWO, "a/absence.label": "0\n0"})
    lay_out(tmp_path / "theirs", {"a/a_001.txt": TWO, "a/a_002.txt": TWO, "a/a_time.txt": "1,1\n0.25,0.5\n"})
    (score,) = aerotrack.score(tmp_path / "val", tmp_path / "theirs")
    assert (score.precision, score.speed.fps) == (1, 4)
    assert "Only the first is scored" in caplog.text


def test_got10k_reports_on_a_run(tmp_path, images):
    files = {"list.txt": "a", "a/groundtruth.txt": TWO, "a/meta_info.ini": "[METAINFO]\nresolution: (640, 360)"}
    labels = {"a/absence.label": "0\n0", "a/cover.label": "8\n8", "a/cut_by_image.label": "0\n0"}
    split = lay_out(tmp_path / "val", files | labels)
    for number in (1, 2):
        cv2.imwrite(split / f"a/{number}.jpg", images[0])
    run = tmp_path / "run"
    outcomes = [aerotrack.bench(split, trackers=["toy_trackers:Still"], output=run, jobs=1) for _ in range(2)]
    assert [outcome.reused for outcome in outcomes] == [0, 1]
    experiment = ExperimentGOT10k(str(tmp_path), "val", str(run), str(tmp_path / "reports"))
    experiment.plot_curves = lambda *_: None
    overall = experiment.report(["toy_trackers_Still"])["toy_trackers_Still"]["overall"]
    assert overall["ao"] == pytest.approx(1)
    assert overall["speed_fps"] > 0
    assert aerotrack.score(split, run)[0].precision == 1


def test_a_run_is_scored_whatever_it_called_its_data_set(tmp_path):
    split = lay_out(tmp_path / "VisDrone2019-SOT-val", {"annotations/uav01_00_s.txt": TWO})
    stored = {"path": str(split.resolve()), "annotations": None, "sequences": ["uav01_00_s"]}
    manifest = json.dumps({"format": 1, "benchmarks": {"VisDrone": stored}})
    run = lay_out(tmp_path / "run", {"run.json": manifest, "VisDrone/kcf/uav01_00_s.txt": TWO})
    assert aerotrack.score(split, run)[0].precision == 1
