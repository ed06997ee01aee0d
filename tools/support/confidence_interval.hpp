#pragma once

#include <cmath>
#include <numbers>
#include <numeric>
#include <span>

namespace ashlar::tools {

inline double compute_mean(std::span<const double> samples) {
    return std::accumulate(samples.begin(), samples.end(), 0.0) / static_cast<double>(samples.size());
}

/// P(|T| < sqrt(degrees) tan(angle)) for Student's t distribution: Abramowitz and Stegun, 26.7.3 and 26.7.4.
inline double compute_t_coverage(double angle, std::size_t degrees) {
    const bool is_odd = degrees % 2 == 1;
    const double cosine = std::cos(angle);
    double sum = 0;
    double term = is_odd ? cosine : 1;
    for (std::size_t power = degrees % 2; power + 2 <= degrees; power += 2) {
        sum += term;
        term *= cosine * cosine * static_cast<double>(power + 1) / static_cast<double>(power + 2);
    }
    return is_odd ? (angle + std::sin(angle) * sum) * 2 / std::numbers::pi : std::sin(angle) * sum;
}

/// The half-width of the 95% confidence interval of the mean of two or more samples.
inline double compute_confidence_half_width(std::span<const double> samples) {
    const double mean = compute_mean(samples);
    double squares = 0;
    for (const double sample : samples) squares += (sample - mean) * (sample - mean);
    double low = 0, high = std::numbers::pi / 2;
    while (high - low > 1e-12) {
        const double middle = (low + high) / 2;
        (compute_t_coverage(middle, samples.size() - 1) < 0.95 ? low : high) = middle;
    }
    return std::tan(low) * std::sqrt(squares / static_cast<double>(samples.size()));
}

}  // namespace ashlar::tools
