#include "dynaclust/spiking/simulate.hpp"

#include "bindings.hpp"

namespace dynaclust::bindings {
namespace {

using namespace spiking;

// A network together with the arrays that it views.
struct HeldNetwork {
  Network network;
  py::tuple arrays;
};

HeldNetwork dense(const Array<float>& distances, const Array<double>& masses, double a, double b,
                  double gain, bool normalise, double balance, const Runner& runner) {
  const Coupling coupling{a, b, gain, normalise, balance};
  return {
      without_gil([&] { return DenseNetwork(view(distances), view(masses), coupling, runner); }),
      py::make_tuple(distances)};
}

HeldNetwork sparse(const Array<std::int64_t>& starts, const Array<std::int32_t>& targets,
                   const Array<float>& pulses, const Array<double>& masses) {
  return {SparseNetwork(view(starts), view(targets), view(pulses), view(masses)),
          py::make_tuple(starts, targets, pulses, masses)};
}

py::tuple as_tuple(Run run) {
  return py::make_tuple(
      to_array(std::move(run.volleys)), run.cycles, run.period, run.sharp,
      py::make_tuple(to_array(std::move(run.raster.times)), to_array(std::move(run.raster.neurons)),
                     to_array(std::move(run.raster.volleys))));
}

}  // namespace

void bind_spiking(py::module_& parent) {
  using namespace py::literals;
  py::module_ module = parent.def_submodule("spiking");

  py::class_<HeldNetwork>(module, "Network");
  module.def("dense_network", dense, "distances"_a, "masses"_a, "a"_a, "b"_a, "gain"_a,
             "normalise"_a, "balance"_a, "runner"_a);
  module.def("sparse_network", sparse, "starts"_a, "targets"_a, "pulses"_a, "masses"_a);

  py::class_<Dynamics>(module, "Dynamics")
      .def(py::init([](double inhibition, bool one_spike, int max_cycles, bool continuous,
                       double step, bool record) {
             const Neuron neuron = continuous ? Neuron::kContinuous : Neuron::kIntegrateAndFire;
             return Dynamics{inhibition, one_spike, max_cycles, neuron, step, record};
           }),
           "inhibition"_a, "one_spike"_a, "max_cycles"_a, "continuous"_a = false,
           "step"_a = Dynamics{}.step, "record"_a = true);

  module.def("simulate", [](const HeldNetwork& held, const Dynamics& dynamics,
                            const Array<double>& potentials, const Runner& runner) {
    return as_tuple(
        without_gil([&] { return simulate(held.network, dynamics, view(potentials), runner); }));
  });

  using Request = std::tuple<const HeldNetwork&, Dynamics, std::uint64_t>;
  module.def("run_ensemble", [](const std::vector<Request>& requests,
                                std::pair<double, double> least, const Runner& runner) {
    std::vector<Trial> trials;
    for (const auto& [held, dynamics, seed] : requests) {
      trials.push_back({&held.network, dynamics, seed, {least.first, least.second}});
    }
    py::list results;
    for (Run& run : without_gil([&] { return run_ensemble(trials, runner); })) {
      results.append(as_tuple(std::move(run)));
    }
    return results;
  });
}

}  // namespace dynaclust::bindings
