"""An ONNX Runtime session whose inputs and outputs stay in fixed buffers."""

import functools
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime as ort
import onnxruntime_ep_webgpu as webgpu
from numpy.typing import NDArray

Settings = dict[str, str]

FASTEST_SETTINGS = {
    "validationMode": "disabled",
    "enableRobustness": "0",
    "storageBufferCacheMode": "simple",
    "powerPreference": "high-performance",
}


def dtype_named(tensor_type: str) -> np.dtype[Any]:
    name = tensor_type.removeprefix("tensor(").removesuffix(")")
    return np.dtype("float32" if name == "float" else name)


@functools.cache
def webgpu_device() -> Any:
    ort.register_execution_provider_library("webgpu", webgpu.get_library_path())
    for device in ort.get_ep_devices():
        if device.ep_name == webgpu.get_ep_name():
            return device
    raise RuntimeError(
        "ONNX Runtime lists no GPU. To leave the choice of adapter to Dawn, "
        "set ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER=1."
    )


class Session:
    """Runs on the WebGPU provider with `settings`, or on the CPU provider if they are None.

    A setting with a dot in its key is the session's, and any other is the provider's.
    """

    def __init__(self, model: Path, settings: Settings | None) -> None:
        options = ort.SessionOptions()
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_ALL
        if settings is not None:
            options.enable_mem_pattern = False  # Graph capture requires this.
            options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
            for key, setting in settings.items():
                if "." in key:
                    options.add_session_config_entry(key, setting)
            of_provider = {key: setting for key, setting in settings.items() if "." not in key}
            options.add_provider_for_devices([webgpu_device()], of_provider)
        self._session = ort.InferenceSession(model, options, enable_fallback=False)
        self._binding = self._session.io_binding()
        self._buffers: dict[str, Any] = {}

        device = "cpu" if settings is None else "webgpu"
        captured = settings is not None and settings["enableGraphCapture"] == "1"
        for value in self._session.get_inputs():
            # Unless it is captured, attention reads the length on the host.
            on_host = value.name == "length" and not captured
            buffer = self._allocate(value, "cpu" if on_host else device)
            self._binding.bind_ortvalue_input(value.name, buffer)
        for value in self._session.get_outputs():
            shared = self._buffers.get(value.name.removeprefix("next_"))
            buffer = self._allocate(value, device) if shared is None else shared
            self._binding.bind_ortvalue_output(value.name, buffer)

    def _allocate(self, value: Any, device: str) -> Any:
        zeros = np.zeros(value.shape, dtype_named(value.type))
        buffer = self._session.create_ortvalue_from_shape_and_type(value.shape, zeros.dtype, device)
        buffer.update_inplace(zeros)
        self._buffers[value.name] = buffer
        return buffer

    def write(self, **inputs: NDArray[Any]) -> None:
        for name, values in inputs.items():
            self._buffers[name].update_inplace(values)

    def run(self) -> None:
        self._session.run_with_iobinding(self._binding)

    def read(self, name: str) -> NDArray[Any]:
        buffer = self._buffers[name]
        if buffer.device_name() == "cpu":
            return np.array(buffer.numpy())
        result = np.empty(buffer.shape(), dtype_named(buffer.data_type()))
        ort.copy_tensors([buffer], [ort.OrtValue.ortvalue_from_numpy(result)])
        return result
