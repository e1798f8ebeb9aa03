"""The command, the example and the installed package, run as a user runs them."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["WGTENSOR_BUILD"])
NO_DRIVER = {"VK_DRIVER_FILES": "/nonexistent", "VK_ICD_FILENAMES": "/nonexistent"}
UNTIMED = ["--small", "--once"]
QUICK_BENCH = [BUILD / "wgtensor", "bench", *UNTIMED, "--only", "add a row", "--json"]


class ProgramTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_program(self, *command, status=0, **environment):
        inherited = {
            k: v for k, v in os.environ.items() if k not in ("WGTENSOR_DEVICE", "WGTENSOR_LIMITS")
        }
        result = subprocess.run(
            command, capture_output=True, text=True, check=False, env=inherited | environment
        )
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result


class Command(ProgramTest):
    def test_info_lists_an_adapter_and_the_host(self):
        devices = json.loads(self.run_program(BUILD / "wgtensor", "info", "--json").stdout)
        self.assertGreaterEqual(devices[0]["limits"]["max_binding_bytes"], 128 << 20)
        self.assertEqual(devices[-1]["name"], "host")
        table = self.run_program(BUILD / "wgtensor", "info").stdout
        self.assertIn(f"0: {devices[0]['name']} ({devices[0]['backend']}", table)

    def test_every_benchmark_gives_the_right_result(self):
        for suite, least in {
            "table": 20,
            "sweep": 50,
            "scaling": 20,
            "huge": 20,
            "features": 7,
        }.items():
            command = [BUILD / "wgtensor", "bench", "--suite", suite, "--seed", "1", *UNTIMED]
            report = json.loads(self.run_program(*command, "--json").stdout)
            self.assertNotEqual(report["device"]["type"], "host")
            self.assertGreater(len(report["cases"]), least)
            self.assertEqual([case["name"] for case in report["cases"] if not case["correct"]], [])

    def test_the_comparison_checks_results_and_writes_the_page(self):
        tools, page = SOURCE / "tools" / "bench", self.folder / "performance.md"
        page.write_text("before\n<!-- interfaces -->\nstale\n<!-- end -->\nafter\n")
        options = ["--build", BUILD, "--libraries", "C++", "Python", "--only", "softmax", *UNTIMED]
        self.run_program(sys.executable, "-B", tools / "compare.py", self.folder, *options)
        self.run_program(sys.executable, "-B", tools / "publish.py", self.folder, page)
        timed = r"\| softmax \| 512x512 \| 0.2 \| [\d.]+ \| [\d.]+ \|"
        self.assertRegex(page.read_text(), rf"(?s)^before\n.*{timed}.*after\n$")
        self.assertNotIn("stale", page.read_text())
        self.assertIn("<svg", page.with_suffix(".svg").read_text())

    def test_accuracy_prints_a_row_for_each_function(self):
        result = self.run_program(
            BUILD / "wgtensor", "accuracy", "--samples", "8", "--device", "host"
        )
        self.assertRegex(result.stdout, r"sqrt, exact +0\.50")

    def test_the_environment_chooses_the_device_and_its_limits(self):
        def device(**environment):
            return json.loads(self.run_program(*QUICK_BENCH, **environment).stdout)["device"]

        self.assertEqual(device(WGTENSOR_DEVICE="host")["type"], "host")
        limited = device(WGTENSOR_LIMITS="default")
        self.assertEqual((limited["features"], limited["limits"]["max_storage_buffers"]), ([], 8))

    def test_bad_settings_are_named(self):
        for name in ("WGTENSOR_DEVICE", "WGTENSOR_LIMITS", "WGTENSOR_WEBGPU"):
            self.assertIn(
                "abacus", self.run_program(*QUICK_BENCH, status=1, **{name: "abacus"}).stderr
            )

    def test_with_no_adapter_one_line_announces_the_host(self):
        result = self.run_program(*QUICK_BENCH, **NO_DRIVER)
        self.assertEqual(json.loads(result.stdout)["device"]["type"], "host")
        self.assertRegex(result.stderr, r"\Awgtensor: no GPU adapter .* host.*\n\Z")
        refusal = self.run_program(*QUICK_BENCH, status=1, WGTENSOR_DEVICE="gpu", **NO_DRIVER)
        self.assertIn('no device matches "gpu"', refusal.stderr)

    def test_shaders_are_printed_on_request(self):
        self.assertIn("@compute", self.run_program(*QUICK_BENCH, WGTENSOR_PRINT_WGSL="1").stderr)


class Example(ProgramTest):
    def train(self, status=0):
        files = (self.folder / "x.npy", self.folder / "y.npy")
        return self.run_program(BUILD / "examples/digits", *files, status=status)

    def accuracy(self):
        return float(re.search(r"held-out accuracy: ([\d.]+)%", self.train().stdout)[1])

    def test_learns_the_digits(self):
        script = SOURCE / "examples/export_digits.py"
        self.run_program(sys.executable, script, self.folder / "x.npy", self.folder / "y.npy")
        self.assertGreaterEqual(self.accuracy(), 95)

    def test_takes_other_data_and_refuses_what_does_not_fit(self):
        labels = np.arange(60) % 3
        samples = np.random.default_rng(0).normal(size=(60, 2)) + 20 * labels[:, None]
        np.save(self.folder / "x.npy", np.asfortranarray(samples))
        np.save(self.folder / "y.npy", labels.astype(">u2")[:, None])
        self.assertEqual(self.accuracy(), 100)
        for wrong, message in ((labels[1:], "one label for each"), (labels - 1, "whole numbers")):
            np.save(self.folder / "y.npy", wrong)
            self.assertIn(message, self.train(status=1).stderr)


class Package(ProgramTest):
    def test_an_outside_project_finds_the_installed_library(self):
        self.run_program("cmake", "--install", BUILD, "--prefix", self.folder / "staged")
        prefix = (self.folder / "staged").rename(self.folder / "moved")
        project = shutil.copytree(SOURCE / "tests/consumer", self.folder / "consumer")
        self.run_program(
            "cmake", "-S", project, "-B", project / "build", f"-DCMAKE_PREFIX_PATH={prefix}"
        )
        self.run_program("cmake", "--build", project / "build")
        backend, product = self.run_program(project / "build/consumer").stdout.split("\n", 1)
        self.assertNotEqual(backend, "host")
        self.assertEqual(product, "[[ 1.  3.]\n [ 3. 13.]]\n")
        self.assertIn(backend, self.run_program(prefix / "bin/wgtensor", "info").stdout)
