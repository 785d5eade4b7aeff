"""Where frames come from: video files, folders of images, streams, cameras and a generated scene."""
