// Trains a classifier with one hidden layer, and scores it on every fifth sample, which it never
// sees in training.
//
//   digits SAMPLES.npy LABELS.npy
//
// The first axis of both files runs over the samples. Labels are whole numbers from 0.

#include <chrono>
#include <cmath>
#include <cstdio>
#include <wgtensor/wgtensor.hpp>

namespace {

using wgt::Array;
using wgt::Slice;

constexpr int64_t folds = 5;
constexpr int64_t max_classes = 10000;
constexpr int64_t hidden_units = 64;
constexpr int steps = 150;
constexpr double learning_rate = 0.1;
constexpr double momentum = 0.9;

struct Data {
  Array samples;
  Array labels;
};

Data load_data(const char* samples_path, const char* labels_path) {
  const Array samples = wgt::astype(wgt::load(samples_path), wgt::float32);
  const Array labels = wgt::astype(wgt::load(labels_path), wgt::float32);
  const int64_t count = labels.size();
  if (samples.ndim() == 0 || samples.shape()[0] != count || count < folds) {
    throw wgt::ValueError(
        "there must be one label for each of at least five samples, but the shapes are " +
        to_string(samples.shape()) + " and " + to_string(labels.shape()));
  }
  if (!wgt::all(wgt::isfinite(samples))) throw wgt::ValueError("the samples hold NaN or infinity");
  if (!wgt::all(labels == wgt::floor(labels) && labels >= 0 && labels < max_classes)) {
    throw wgt::ValueError("the labels must be whole numbers from 0 to 9999");
  }
  return {wgt::reshape(samples, {count, -1}), wgt::astype(wgt::reshape(labels, count), wgt::int64)};
}

Array held_out_part(const Array& x) { return x[Slice{.step = folds}]; }

Array training_part(const Array& x) {
  std::vector<Array> parts;
  for (int64_t fold = 1; fold < folds; ++fold) {
    parts.push_back(x[Slice{.start = fold, .step = folds}]);
  }
  return wgt::concat(parts);
}

struct Parameter {
  explicit Parameter(const Array& initial)
      : value(initial), velocity(wgt::zeros(initial.shape())) {}

  void descend(const Array& gradient) {
    velocity = velocity * momentum + gradient;
    value = value - learning_rate * velocity;
  }

  Array value;
  Array velocity;
};

struct Layer {
  Layer(wgt::random::Generator& random, int64_t inputs, int64_t outputs)
      : weights(random.normal({inputs, outputs}) / std::sqrt(inputs)), bias(wgt::zeros(outputs)) {}

  Array operator()(const Array& x) const { return wgt::matmul(x, weights.value) + bias.value; }

  void descend(const Array& input, const Array& output_gradient) {
    weights.descend(wgt::matmul(input.T(), output_gradient));
    bias.descend(wgt::sum(output_gradient, 0));
  }

  Parameter weights;
  Parameter bias;
};

struct Network {
  Array predict(const Array& x) const { return wgt::argmax(second(wgt::relu(first(x))), 1); }

  /// One step on the cross-entropy, which it returns. Nothing is copied from the device.
  Array train(const Array& x, const Array& targets) {
    const Array hidden = wgt::relu(first(x));
    const Array log_probabilities = wgt::log_softmax(second(hidden));
    const Array gradient = (wgt::exp(log_probabilities) - targets) / x.shape()[0];
    first.descend(x, wgt::where(hidden > 0, wgt::matmul(gradient, second.weights.value.T()), 0));
    second.descend(hidden, gradient);
    const Array loss = -wgt::mean(wgt::sum(log_probabilities * targets, 1));
    wgt::eval(loss, first.weights.value, first.bias.value, second.weights.value, second.bias.value);
    return loss;
  }

  Layer first;
  Layer second;
};

void run(const char* samples_path, const char* labels_path) {
  const wgt::DeviceInfo& device = wgt::default_device().info();
  std::printf("device: %s (%s)\n", device.name.c_str(), device.backend.c_str());
  const auto start = std::chrono::steady_clock::now();

  const auto [samples, labels] = load_data(samples_path, labels_path);
  const Array seen = training_part(samples);
  const Array spread = wgt::std(seen, 0);
  const Array scaled = (samples - wgt::mean(seen, 0)) / wgt::where(spread > 0, spread, 1);
  const int64_t classes = wgt::max(labels).item<int64_t>() + 1;
  const Array x = training_part(scaled);
  const Array targets = wgt::expand_dims(training_part(labels), 1) == wgt::arange(classes);
  std::printf("training on %s, for %d classes\n", to_string(x.shape()).c_str(),
              static_cast<int>(classes));

  wgt::random::Generator random(0);
  Network network{{random, x.shape()[1], hidden_units}, {random, hidden_units, classes}};
  for (int step = 1; step <= steps; ++step) {
    const Array loss = network.train(x, targets);
    if (step == 1 || step % 25 == 0) {
      std::printf("step %3d/%d  loss %.4f\n", step, steps, loss.item<double>());
      std::fflush(stdout);
    }
  }

  const Array is_right = network.predict(held_out_part(scaled)) == held_out_part(labels);
  const auto accuracy = wgt::mean(is_right).item<double>();
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  std::printf("time: %.2f s\n", elapsed.count());
  std::printf("held-out accuracy: %.1f%% of %d samples\n", 100 * accuracy,
              static_cast<int>(is_right.size()));
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::fputs("usage: digits SAMPLES.npy LABELS.npy\n", stderr);
    return 2;
  }
  run(argv[1], argv[2]);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "digits: %s\n", error.what());
  return 1;
}
