#include <CLI/CLI.hpp>
#include <iostream>
#include <random>

#include "report.hpp"

int main(int argc, char** argv) try {
  using namespace wgt::tools;
  CLI::App app(
      "Lists the devices that wgtensor can use, and measures its speed and accuracy on one.");
  app.set_version_flag("--version", WGTENSOR_VERSION);
  app.require_subcommand(1);
  CLI::App* info = app.add_subcommand("info", "List the devices, fastest first");
  CLI::App* bench = app.add_subcommand("bench", "Time operations, and check their results");
  CLI::App* accuracy = app.add_subcommand("accuracy", "Measure each function's worst error");

  Format format = Format::table;
  std::string device_name;
  for (CLI::App* command : {info, bench, accuracy}) {
    command->add_flag_callback("--json", [&] { format = Format::json; }, "Print JSON");
    if (command == info) continue;
    command->add_option("--device", device_name, "A position in the list, or a part of a name");
  }
  wgt::bench::Options options{.seed = std::random_device()()};
  bench->add_option("--suite", options.suite, "The set of cases")
      ->check(CLI::IsMember({"table", "sweep", "scaling", "huge", "features"}))
      ->capture_default_str();
  bench->add_option("--seed", options.seed, "For the shapes of the sweep; by default a new one");
  bench->add_flag("--once", options.runs_once, "Time one call, which is enough to check results");
  bench->add_flag("--kernels", options.shows_kernels, "Print each case's profile");
  bench->add_option("--only", options.only, "Run the cases whose names contain one of these");
  bench->add_flag("--small", options.small, "Use small inputs, as suits a software adapter");
  int samples_log2 = 22;
  accuracy->add_option("--samples", samples_log2, "Try 2^N arguments for each function")
      ->check(CLI::Range(8, 32))
      ->capture_default_str();
  CLI11_PARSE(app, argc, argv);

  if (*info) {
    report_devices(format);
    return 0;
  }
  const wgt::Device device =
      device_name.empty() ? wgt::default_device() : wgt::Device::open(device_name);
  const bool passed = *bench ? report_speed(device, options, format)
                             : report_accuracy(device, int64_t{1} << samples_log2, format);
  return passed ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "wgtensor: " << error.what() << '\n';
  return 1;
}
