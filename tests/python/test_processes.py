"""Threads, signals and forks."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import run_script

import wgtensor as xp

BUSY = """
import wgtensor as xp
x = xp.random.Generator(0).uniform((512, 512))
xp.eval(x)
def work():
    return (x @ x).sum().item()
work()
"""


def test_ctrl_c_ends_a_wait_and_leaves_the_device_usable(tmp_path):
    script = """
import signal, time
def fused(size):  # One submit, since lavapipe blocks in the next until this one is done.
    big = xp.broadcast_to(x[0, :1], (size, size)) + xp.arange(size)
    return xp.sin(big * big.T).sum()
size = 512
while True:  # Find work that keeps this adapter busy for a second.
    start = time.monotonic()
    fused(size).item()
    if time.monotonic() - start > 1.5 and size > 512:
        break
    size *= 2
slow = fused(size)
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.1)
results = []
try:
    results.extend(map(xp.Array.item, [slow]))  # No bytecode runs between the call and the append.
except KeyboardInterrupt:
    print("interrupted with", len(results), "results")
print(xp.isfinite(slow).item())
"""
    assert run_script(BUSY + script, tmp_path) == "interrupted with 0 results\nTrue\n"


def test_other_threads_run_during_a_wait(tmp_path):
    script = """
import sys, threading
sys.setswitchinterval(1e6)  # Now only a call that gives up the GIL lets another thread in.
gate, ran = threading.Event(), []
threading.Thread(target=lambda: gate.wait() and ran.append(True)).start()
gate.set()
for _ in range(1000):
    if not ran:
        work()
print(ran)
"""
    assert run_script(BUSY + script, tmp_path) == "[True]\n"


def test_other_threads_run_during_an_evaluation_that_nobody_asked_for(tmp_path):
    script = """
import sys, threading
sys.setswitchinterval(1e6)
gate, ran = threading.Event(), []
threading.Thread(target=lambda: gate.wait() and ran.append(True)).start()
gate.set()
for _ in range(20000):
    if not ran:
        x = x + 1
print(ran)
"""
    assert run_script(BUSY + script, tmp_path) == "[True]\n"


def test_threads_can_read_an_array_that_another_writes():
    x = xp.zeros(100, xp.int32)
    done = threading.Event()

    def read():
        spreads = set()
        while not done.is_set():
            snapshot = x + 0
            spreads.add((snapshot.max() - snapshot.min()).item())
        return spreads

    with ThreadPoolExecutor(2) as pool:
        readers = [pool.submit(read) for _ in range(2)]
        for _ in range(300):
            x += 1
        done.set()
    assert all(reader.result() <= {0} for reader in readers)
    assert x[0].item() == 300


def test_a_forked_child_gets_a_clear_error(tmp_path):
    script = """
import os
if os.fork() == 0:
    for use in (work, lambda: xp.ones(2), xp.devices):
        try:
            use()
        except xp.DeviceError as error:
            print("spawn" in str(error))
    print(xp.ones(2, device="host").sum().item())
else:
    print(os.wait()[1], work() > 0)
"""
    assert run_script(BUSY + script, tmp_path).split() == ["True"] * 3 + ["2.0", "0", "True"]


def test_a_process_can_exit_with_work_under_way(tmp_path):
    assert run_script(BUSY + "xp.eval(xp.asinh(x) @ x); print('done')", tmp_path) == "done\n"


def test_a_closed_device_fails_its_arrays_and_a_new_one_opens(tmp_path):
    script = """
x.device.close()
try:
    work()
except xp.DeviceError as error:
    print("closed" in str(error), x.device.is_lost, xp.ones(2).sum().item())
"""
    assert run_script(BUSY + script, tmp_path) == "True True 2.0\n"


def test_threads_can_reopen_a_closed_device_together(tmp_path):
    script = """
from concurrent.futures import ThreadPoolExecutor
with ThreadPoolExecutor(4) as pool:
    for _ in range(10):
        xp.default_device().close()
        print(sum(pool.map(lambda _: xp.ones(3).sum().item(), range(4))))
"""
    assert run_script(BUSY + script, tmp_path) == "12.0\n" * 10


def test_closing_frees_all_that_a_device_held(tmp_path):
    script = """
import numpy as np, resource
def resident():
    return int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize()
data = np.ones(8 << 20, np.float32)
sizes = []
for _ in range(8):
    np.asarray(xp.asarray(data))
    xp.default_device().close()
    sizes.append(resident())
print((sizes[-1] - sizes[3]) // 4 >> 20)
"""
    assert int(run_script(BUSY + script, tmp_path)) < 16


@pytest.mark.parametrize(
    "task",
    [
        "work()",
        "xp.save('x.npz', {'x': x}), xp.load('x.npz')",
        "xp.grad(lambda y: time.sleep(0.01) or y.sum())(x)",
        "xp.grad(lambda y: slow_to_pull_back(y)[0].sum())(x)",
    ],
)
def test_a_process_can_exit_while_daemon_threads_work(tmp_path, task):
    script = f"""
import threading, time
def rule(inputs, outputs, cotangents):
    time.sleep(0.01)
    return cotangents
slow_to_pull_back = xp.Kernel("y[index] = x[index];", dict(x="f4"), dict(y="f4"), gradient=rule)
busy = threading.Event()
def repeat():
    while True:
        {task}
        busy.set()
for _ in range(2):
    threading.Thread(target=repeat, daemon=True).start()
print(busy.wait())
"""
    assert run_script(BUSY + script, tmp_path) == "True\n"


def test_a_forked_child_can_use_the_host_that_another_thread_was_using(tmp_path):
    script = """
import os, signal, threading, wgtensor as xp
x = xp.random.Generator(0, device="host").uniform((200, 200))
def repeat():
    while True:
        (x @ x).sum().item()
threading.Thread(target=repeat, daemon=True).start()
for _ in range(5):
    if os.fork() == 0:
        signal.alarm(60)
        os._exit(xp.ones(2, xp.int32, device="host").sum().item())
    print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    assert run_script(script, tmp_path) == "2\n" * 5
