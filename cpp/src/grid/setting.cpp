#include "grid/proposals.hpp"

namespace dynaclust {

Setting survey_setting(const Sites& sites, const ScaleSpace& space) {
  constexpr float kPerBit = 8, kLowest = -64;
  std::vector<double> histogram(static_cast<std::size_t>(kPerBit * 256));
  Setting setting{};
  for (int number = 0; number < static_cast<int>(space.grids.size()); ++number) {
    double mass = 1e-30, blunter[kBands]{}, sharper[kBands]{};
    for (const Neuron& neuron : space.grids[number].neurons) {
      const Neuron& parent = number ? space.grids[number - 1].neurons[neuron.parent] : neuron;
      mass += neuron.mass;
      for (int band = 0; band < kBands; ++band) {
        blunter[band] += neuron.mass * (parent.density[band] - neuron.density[band]);
        sharper[band] += neuron.mass * (neuron.density[band + kBands] - neuron.density[band]);
      }
      if (!neuron.is_split() && (number == 0 || sites.near_bulk(neuron.centre))) {
        const float bin = (neuron.own_density - kLowest) * kPerBit;
        histogram[static_cast<std::size_t>(std::clamp<float>(bin, 0, histogram.size() - 1))] +=
            neuron.mass;
        setting.mass += neuron.mass;
      }
    }
    for (int band = 0; band < kBands; ++band) {
      setting.blunter.push_back(static_cast<float>(blunter[band] / mass));
      setting.sharper.push_back(static_cast<float>(sharper[band] / mass));
    }
  }
  setting.mass = std::max(setting.mass, 1e-9);

  constexpr double kShares[Setting::kQuantiles]{0.05, 0.25, 0.5, 0.9};
  double below = 0, volume = 1e-300, weighted = 0;
  for (std::size_t bin = 0, next = 0; bin < histogram.size(); ++bin) {
    if (histogram[bin] == 0) continue;
    const float density = kLowest + (bin + 0.5f) / kPerBit;
    below += histogram[bin];
    while (next < Setting::kQuantiles && below >= kShares[next] * setting.mass) {
      setting.own_density[next++] = density;
    }
    const double covered = histogram[bin] * two_to(-density) * space.kernel_volume();
    volume += covered;
    weighted += covered * density;
  }
  setting.background = static_cast<float>(weighted / volume);
  for (int axis = 0; axis < space.dimensions; ++axis)
    volume /= std::max(sites.bulk.side(axis), 1e-3);
  setting.coverage = lg(volume);
  return setting;
}

}  // namespace dynaclust
