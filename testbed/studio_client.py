"""Runs the studio, and talks to it as its page does."""

import json
import subprocess
import sys
import time
import urllib.request


class Studio:
    """The real command, and a client of its server."""

    def __init__(self, folder, *arguments):
        line = [sys.executable, "-m", "aerotrack", "studio", *map(str, arguments)]
        self.process = subprocess.Popen(line, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.address = self.process.stdout.readline().strip()
        assert self.address, self.process.stderr.read()

    def fetch(self, path, data=None):
        without_proxies = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with without_proxies.open(self.address + path, data) as reply:
            return reply.read()

    def state(self):
        return json.loads(self.fetch("state"))

    def send(self, verb, **details):
        command = json.dumps({"verb": verb, **details})
        return json.loads(self.fetch("command", command.encode()))

    def picture(self, frame, selected=1):
        """What the server says of a frame, and its JPEG."""
        data = self.fetch(f"picture/{selected}/{frame}")
        end = 4 + int.from_bytes(data[:4])
        return json.loads(data[4:end]), data[end:]

    def settled(self):
        """The state, once tracking has stopped."""
        while (state := self.state())["running"]:
            time.sleep(0.05)
        return state

    def export(self, kind):
        self.fetch(f"export/{kind}", b"")
        return self.fetch("download")

    def kill(self):
        """End the command, and return what it wrote to standard error."""
        self.process.kill()
        return self.process.communicate()[1]
