#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/simd/dispatch.hpp"
#include "base/simd/spiking_kernels.hpp"
#include "dynaclust/errors.hpp"
#include "dynaclust/spiking/network.hpp"

namespace dynaclust::spiking {
namespace {

double total_mass(Span<const double> masses) {
  require(!masses.empty(), "a network needs at least one neuron");
  require(masses.size() <= std::numeric_limits<std::int32_t>::max(), "too many neurons");
  const double total = std::accumulate(masses.begin(), masses.end(), 0.0);
  require(std::isfinite(total) && *std::min_element(masses.begin(), masses.end()) > 0,
          "masses must be positive and finite");
  return total;
}

}  // namespace

DenseNetwork::DenseNetwork(Span<const float> distances, Span<const double> masses,
                           const Coupling& coupling, const Runner& runner)
    : distances_(distances),
      shares_(masses.begin(), masses.end()),
      a_(coupling.a),
      uniform_(!coupling.normalise && coupling.balance == 1) {
  const std::size_t n = size();
  const double total = total_mass(masses);
  require(distances.size() == n * n, "the distances must be a square with a row for each neuron");
  require(std::isfinite(coupling.a), "a must be finite, not ", coupling.a);
  require(coupling.b > 0 && std::isfinite(coupling.b), "b must be positive, not ", coupling.b);
  require(coupling.gain >= 0 && std::isfinite(coupling.gain * coupling.balance),
          "gain must be finite and not negative, and balance finite");
  for (double& share : shares_) share /= total;
  excitation_.assign(n, coupling.gain / coupling.b);
  inhibition_.assign(n, coupling.gain * coupling.balance / coupling.b);

  runner.parallel_blocks(n, 32, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const float* row = &distances[i * n];
      bool valid = true;
      for (std::size_t j = 0; j < n; ++j) valid &= std::isfinite(row[j]);
      require(valid, "the distances in row ", i, " must be finite");
      if (!coupling.normalise) continue;
      double positive = 0, negative = 0;
      for (std::size_t j = 0; j < n; ++j) {
        const double weight = j == i ? 0 : shares_[j] * (a_ - row[j]);
        positive += std::max(weight, 0.0);
        negative -= std::min(weight, 0.0);
      }
      excitation_[i] = positive > 0 ? coupling.gain / positive : 0;
      inhibition_[i] = negative > 0 ? coupling.gain * coupling.balance / negative : 0;
    }
  });
}

simd::PulseRow DenseNetwork::pulse_row(std::size_t source, double scale) const {
  return {
      &distances_[source * size()], excitation_.data(), inhibition_.data(), uniform_, size(), a_,
      scale * shares_[source]};
}

void DenseNetwork::add_pulses(std::size_t source, double scale, double* entries) const {
  simd::kernels<simd::SpikingKernels>().add_pulses(pulse_row(source, scale), entries);
}

SparseNetwork::SparseNetwork(Span<const std::int64_t> starts, Span<const std::int32_t> targets,
                             Span<const float> pulses, Span<const double> masses)
    : starts_(starts),
      targets_(targets),
      pulses_(pulses),
      masses_(masses),
      share_of_unit_(1 / total_mass(masses)) {
  require(starts.size() == size() + 1 && starts[0] == 0 &&
              std::is_sorted(starts.begin(), starts.end()) &&
              static_cast<std::size_t>(starts[size()]) == targets.size() &&
              targets.size() == pulses.size(),
          "the links must be in compressed rows, one for each neuron");
  const auto n = static_cast<std::uint32_t>(size());
  int strays = 0, misfits = 0;
  for (const std::int32_t target : targets) strays |= static_cast<std::uint32_t>(target) >= n;
  for (const float pulse : pulses) {
    misfits |= !(pulse >= 0) | (pulse > std::numeric_limits<float>::max());
  }
  require(!strays, "a link leads to a neuron that does not exist");
  require(!misfits, "the pulses of a sparse network must be finite and not negative");
}

}  // namespace dynaclust::spiking
