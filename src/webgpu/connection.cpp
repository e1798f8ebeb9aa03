#include "webgpu/connection.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/backoff.hpp"
#include "core/text.hpp"
#include "webgpu/dawn.hpp"
#include "wgtensor/error.hpp"

namespace wgt::webgpu {
namespace {

constexpr const char* closed = "the device was closed, and its arrays are lost with it";

Ticket new_ticket() { return std::make_shared<std::atomic<Outcome>>(Outcome::pending); }

/// Takes over a `new Ticket`.
void resolve(void* ticket, bool succeeded) {
  const std::unique_ptr<Ticket> owned(static_cast<Ticket*>(ticket));
  **owned = succeeded ? Outcome::succeeded : Outcome::failed;
}

}  // namespace

Connection::Connection(WGPUAdapter adapter, const WGPULimits* limits,
                       std::span<const WGPUFeatureName> features)
    : device_(nullptr, api().DeviceRelease), queue_(nullptr, api().QueueRelease) {
  WGPUDeviceDescriptor descriptor{.nextInChain = api().is_dawn ? dawn::toggles() : nullptr,
                                  .requiredFeatureCount = features.size(),
                                  .requiredFeatures = features.data(),
                                  .requiredLimits = limits};
  descriptor.deviceLostCallbackInfo = {
      .mode = WGPUCallbackMode_AllowSpontaneous,
      .callback =
          [](const WGPUDevice*, WGPUDeviceLostReason, WGPUStringView message, void* data, void*) {
            auto& faults = *static_cast<Faults*>(data);
            const std::scoped_lock lock(faults.mutex);
            if (!faults.loss.empty()) return;
            faults.loss = text("the device was lost, and its arrays with it: {}", text_of(message));
          },
      .userdata1 = &faults_};
  descriptor.uncapturedErrorCallbackInfo = {
      .callback =
          [](const WGPUDevice*, WGPUErrorType type, WGPUStringView message, void* data, void*) {
            auto& faults = *static_cast<Faults*>(data);
            const std::scoped_lock lock(faults.mutex);
            if (!faults.error.empty()) return;
            faults.error = text("WebGPU reported an error: {}", text_of(message));
            // wgpu-native 29 calls that a validation error when it creates a buffer.
            faults.is_out_of_memory = type == WGPUErrorType_OutOfMemory ||
                                      faults.error.find("Not enough memory") != std::string::npos;
          },
      .userdata1 = &faults_};

  struct Reply {
    std::atomic<bool> has_come = false;
    WGPUDevice device = nullptr;
    std::string message;
  } reply;
  const auto receive = [](WGPURequestDeviceStatus, WGPUDevice device, WGPUStringView message,
                          void* data, void*) {
    auto& received = *static_cast<Reply*>(data);
    received.device = device;
    received.message = text_of(message);
    received.has_come = true;
  };
  api().AdapterRequestDevice(
      adapter, &descriptor,
      {.mode = WGPUCallbackMode_AllowProcessEvents, .callback = receive, .userdata1 = &reply});
  while (!reply.has_come) api().InstanceProcessEvents(api().instance);
  if (reply.device == nullptr) throw DeviceError(text("cannot open the device: {}", reply.message));
  device_.reset(reply.device);
  queue_.reset(api().DeviceGetQueue(reply.device));
}

WGPUDevice Connection::device() const {
  if (!device_) throw DeviceError(closed);
  return device_.get();
}

WGPUQueue Connection::queue() const {
  if (!queue_) throw DeviceError(closed);
  return queue_.get();
}

void Connection::check() {
  const std::scoped_lock lock(faults_.mutex);
  if (!faults_.loss.empty()) throw DeviceError(faults_.loss);
  if (faults_.error.empty()) return;
  const std::string error = std::exchange(faults_.error, {});
  if (faults_.is_out_of_memory) throw MemoryError(error);
  throw DeviceError(error);
}

bool Connection::is_lost() {
  const std::scoped_lock lock(faults_.mutex);
  return !faults_.loss.empty();
}

void Connection::close() {
  // Releasing a device polls it, so one that the driver lost is kept.
  if (is_lost()) return;
  {
    const std::scoped_lock lock(faults_.mutex);
    faults_.loss = closed;
  }
  api().DeviceDestroy(device());
  // Its memory is freed when the implementation sees that its work is done.
  for (const Backoff backoff; unfinished_batches() > 0; backoff.pause()) {
    api().InstanceProcessEvents(api().instance);
  }
  api().InstanceProcessEvents(api().instance);
  queue_.reset();
  device_.reset();
}

Owned<WGPUBuffer> Connection::create_buffer(int64_t bytes, WGPUBufferUsage usage, bool mapped) {
  check();
  const WGPUBufferDescriptor descriptor{
      .usage = usage, .size = static_cast<uint64_t>(bytes), .mappedAtCreation = mapped ? 1U : 0U};
  Owned<WGPUBuffer> buffer(api().DeviceCreateBuffer(device(), &descriptor), api().BufferRelease);
  try {
    check();
  } catch (const MemoryError&) {
    buffer.reset();
  }
  return buffer;
}

void Connection::submit(const std::function<void(WGPUCommandEncoder)>& encode) {
  check();
  while (!batches_.empty() &&
         (batches_.size() >= max_unfinished_batches || *batches_.front() != Outcome::pending)) {
    wait_for(batches_.front());
    batches_.pop_front();
  }
  const Owned<WGPUCommandEncoder> encoder(api().DeviceCreateCommandEncoder(device(), nullptr),
                                          api().CommandEncoderRelease);
  encode(encoder.get());
  const Owned<WGPUCommandBuffer> commands(api().CommandEncoderFinish(encoder.get(), nullptr),
                                          api().CommandBufferRelease);
  check();
  const std::array list{commands.get()};
  api().QueueSubmit(queue(), list.size(), list.data());

  batches_.push_back(new_ticket());
  const auto finish = [](WGPUQueueWorkDoneStatus status, WGPUStringView, void* ticket, void*) {
    resolve(ticket, status == WGPUQueueWorkDoneStatus_Success);
  };
  api().QueueOnSubmittedWorkDone(queue(), {.mode = WGPUCallbackMode_AllowProcessEvents,
                                           .callback = finish,
                                           .userdata1 = new Ticket(batches_.back())});
}

Ticket Connection::map(WGPUBuffer buffer, WGPUMapMode mode, int64_t bytes) {
  Ticket ticket = new_ticket();
  const auto finish = [](WGPUMapAsyncStatus status, WGPUStringView, void* data, void*) {
    resolve(data, status == WGPUMapAsyncStatus_Success);
  };
  api().BufferMapAsync(buffer, mode, 0, static_cast<size_t>(bytes),
                       {.mode = WGPUCallbackMode_AllowProcessEvents,
                        .callback = finish,
                        .userdata1 = new Ticket(ticket)});
  check();
  return ticket;
}

size_t Connection::unfinished_batches() const {
  return std::ranges::count_if(batches_,
                               [](const Ticket& ticket) { return *ticket == Outcome::pending; });
}

void Connection::process_events() {
  check();
  api().InstanceProcessEvents(api().instance);
  check();
}

void Connection::wait_for(const Ticket& ticket) {
  const Backoff backoff;
  if (*ticket == Outcome::pending) process_events();
  while (*ticket == Outcome::pending) {
    backoff.pause();
    process_events();
  }
  if (*ticket == Outcome::succeeded) return;
  check();
  throw DeviceError("the device did not finish its work");
}

void Connection::wait_until_idle() {
  for (; !batches_.empty(); batches_.pop_front()) wait_for(batches_.front());
}

}  // namespace wgt::webgpu
