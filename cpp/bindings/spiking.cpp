#include "dynaclust/spiking/simulate.hpp"

#include "bindings.hpp"
#include "dynaclust/spiking/boundaries.hpp"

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

py::list join_each(const HeldNetwork& held, const Array<double>& log_densities,
                   const std::vector<Array<std::int32_t>>& solutions, const BoundaryTest& test,
                   std::size_t clusters, const Runner& runner) {
  const auto& graph = std::get<SparseNetwork>(held.network);
  std::vector<Span<const std::int32_t>> views;
  for (const auto& solution : solutions) views.push_back(view(solution));
  auto joined = without_gil(
      [&] { return join_in_each(graph, view(log_densities), views, test, clusters, runner); });
  py::list results;
  for (auto& names : joined) results.append(to_array(std::move(names)));
  return results;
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

  py::class_<BoundaryTest>(module, "BoundaryTest")
      .def(py::init<double, double, double, double, double, double, double, int, int>(),
           "neck_margin"_a, "neck_noise"_a, "contrast"_a, "neck_per_thinness"_a, "valley_margin"_a,
           "valley_per_thinness"_a, "flat_weight"_a, "polishing_sweeps"_a, "diffusion_steps"_a);
  module.def("join_assemblies", join_each);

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
