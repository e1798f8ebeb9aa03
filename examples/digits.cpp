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

/// The weight and the bias of each layer.
wgt::Arrays new_parameters(int64_t features, int64_t classes) {
  wgt::random::Generator random(0);
  return {random.normal({features, hidden_units}) / std::sqrt(features), wgt::zeros(hidden_units),
          random.normal({hidden_units, classes}) / std::sqrt(hidden_units), wgt::zeros(classes)};
}

Array logits_of(const wgt::Arrays& parameters, const Array& x) {
  const Array hidden = wgt::relu(wgt::matmul(x, parameters[0]) + parameters[1]);
  return wgt::matmul(hidden, parameters[2]) + parameters[3];
}

void train(const wgt::Arrays& parameters, const Array& x, const Array& labels) {
  wgt::nn::Sgd optimizer(parameters, {.learning_rate = learning_rate, .momentum = momentum});
  const auto loss_and_gradients = wgt::value_and_grad([&](const wgt::Arrays& given) {
    return wgt::nn::cross_entropy(logits_of(given, x), labels);
  });
  const wgt::Function take_step = wgt::compile([&](const wgt::Arrays&) {
    const auto [loss, gradients] = loss_and_gradients(parameters);
    optimizer.step(gradients);
    return wgt::Arrays{loss};
  });
  for (int step = 1; step <= steps; ++step) {
    const Array loss = take_step({})[0];
    if (step == 1 || step % 25 == 0) {
      std::printf("step %3d/%d  loss %.4f\n", step, steps, loss.item<double>());
      std::fflush(stdout);
    }
  }
}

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
  std::printf("training on %s, for %d classes\n", to_string(x.shape()).c_str(),
              static_cast<int>(classes));

  const wgt::Arrays parameters = new_parameters(x.shape()[1], classes);
  train(parameters, x, training_part(labels));

  const Array guesses = wgt::argmax(logits_of(parameters, held_out_part(scaled)), 1);
  const Array is_right = guesses == held_out_part(labels);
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
