#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace ashlar::tools::report {

/// An axis for positive values, with round ticks. It is logarithmic if they span a factor of more than 8.
class PlotAxis {
public:
    PlotAxis(double min_value, double max_value) : is_logarithmic_(max_value > 8 * min_value) {
        if (is_logarithmic_) {
            low_ = min_value / 1.3;
            high_ = max_value * 1.3;
        } else {
            const double margin = std::max(0.08 * (max_value - min_value), 0.005 * max_value);
            low_ = min_value - margin;
            high_ = max_value + margin;
        }
    }

    bool is_logarithmic() const { return is_logarithmic_; }

    /// From 0 to 1. A value beyond the axis is clamped.
    double compute_fraction(double value) const {
        value = std::clamp(value, low_, high_);
        return is_logarithmic_ ? std::log(value / low_) / std::log(high_ / low_)
                               : (value - low_) / (high_ - low_);
    }

    std::vector<double> list_ticks() const {
        std::vector<double> ticks;
        if (is_logarithmic_) {
            for (int exponent = compute_exponent(low_); exponent <= compute_exponent(high_); ++exponent) {
                for (const int factor : {1, 2, 5}) {
                    if (factor == 1 || high_ < 500 * low_) ticks.push_back(factor * std::pow(10, exponent));
                }
            }
        } else {
            const double min_step = (high_ - low_) / 7;
            const double decade = std::pow(10, compute_exponent(min_step));
            const double step = decade * (min_step <= 2 * decade ? 2 : min_step <= 5 * decade ? 5 : 10);
            for (int index = 0; index <= 7; ++index) ticks.push_back((std::ceil(low_ / step) + index) * step);
        }
        std::erase_if(ticks, [&](double tick) { return tick < low_ || tick > high_; });
        return ticks;
    }

private:
    static int compute_exponent(double value) { return static_cast<int>(std::floor(std::log10(value))); }

    bool is_logarithmic_;
    double low_ = 0;
    double high_ = 0;
};

}  // namespace ashlar::tools::report
