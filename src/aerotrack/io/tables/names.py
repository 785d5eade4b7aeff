"""The usual spellings of each column's name."""

import re

# Spellings are compared in lower case, and without spaces or punctuation.
_SPELLINGS = {
    "frame": "frame frameid frameno framenr framenum framenumber frameindex frameidx",
    "time": "time seconds sec times timesec timeseconds",
    "id": "id trackid trackerid objectid objid targetid trackno tracknumber",
    "label": "label labelname classname categoryname class cls objectclass category objectcategory",
    "class_id": "classid categoryid classindex classno classnumber",
    "x": "x left xmin minx x1 xtl xleft topleftx bbleft bboxleft bboxx boxx",
    "y": "y top ymin miny y1 ytl ytop toplefty bbtop bboxtop bboxy boxy",
    "w": "w width bbwidth bboxwidth bboxw boxw boxwidth",
    "h": "h height bbheight bboxheight bboxh boxh boxheight",
    "right": "right xmax maxx x2 xbr xright bboxright",
    "bottom": "bottom ymax maxy y2 ybr ybottom bboxbottom",
    "centre_x": "cx xc xcenter xcentre centerx centrex",
    "centre_y": "cy yc ycenter ycentre centery centrey",
    "confidence": "confidence conf score probability prob",
    "state": "state status",
    "source": "source path file video filename clip",
    # Known not to bear on a track: remarks, and the further columns of MOTChallenge and VisDrone.
    "other": "note notes comment comments remark remarks description z visibility truncation occlusion",
}
_NAMES = {spelling: name for name, spellings in _SPELLINGS.items() for spelling in spellings.split()}
OTHER = "other"
# A table may well have two of these, such as a label and a category. The spelling that is listed first is then read.
_RANKED = "label", "state", "source"

# Only the units that are assumed anyway. A "time (ms)" must not pass for a time in seconds.
_USUAL_UNIT = re.compile(r"[\s_(\[]+(px|pixels?|s|sec|seconds)[)\]]?$")


def column_names(header: list[str]) -> list[str]:
    """Our name for each cell of a header. A cell that is no known spelling keeps its own, in lower case."""
    spellings = [_plain(cell) for cell in header]
    # In MOTChallenge's header, a bare x and y are places in the world.
    if "bbleft" in spellings or {"left", "z"} <= set(spellings):
        spellings = ["z" if spelling in ("x", "y") else spelling for spelling in spellings]
    if "x0" in spellings and "x1" in spellings:
        corners = {"x0": "x1", "y0": "y1", "x1": "x2", "y1": "y2"}
        spellings = [corners.get(spelling, spelling) for spelling in spellings]
    for name in _RANKED:
        rivals = [spelling for spelling in _SPELLINGS[name].split() if spelling in spellings]
        spellings = ["notes" if spelling in rivals[1:] else spelling for spelling in spellings]
    return [
        _NAMES.get(spelling) or re.sub(r"\W+", "_", cell.lower()).strip("_")
        for spelling, cell in zip(spellings, header, strict=True)
    ]


def is_known(name: str) -> bool:
    """Whether one of `column_names` is ours."""
    return name in _SPELLINGS


def _plain(cell: str) -> str:
    without_a_lead = cell.rpartition(":")[2]  # As in "Format: x,y,w,h".
    return re.sub(r"[\W_]+", "", _USUAL_UNIT.sub("", without_a_lead.strip().lower()))
