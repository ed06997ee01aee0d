// Starts from the greedy layout, and chooses the capacities and restarts of the exact search.
#include <ashlar/aliasing_planner.hpp>
#include <ashlar/bits.hpp>

#include "allocator/aliasing/greedy_layout.hpp"
#include "allocator/aliasing/layout_search.hpp"

#include <iterator>

namespace ashlar {
namespace detail {
namespace {

/// The search lists each item in each of its sections. This bounds that table at 64 MiB.
constexpr std::uint64_t max_membership_count = bit(24);
/// Above this many items, another greedy order gains more for its work than the search does.
constexpr std::uint32_t min_reordered_item_count = 2000;
/// A greedy layout can't be interrupted, so a slower one is not repeated.
constexpr std::uint64_t max_reordered_work = 125'000'000;
constexpr GreedyOrder other_greedy_orders[] = {GreedyOrder::largest_area, GreedyOrder::earliest_begin};
/// A restart follows this many failures without progress, times a term of the Luby sequence.
constexpr std::uint64_t restart_stall_count = 16;
/// Each round of a minimisation abandons this many rising target heights, and then starts over with more
/// work.
constexpr std::uint64_t attempts_per_round = 6;

/// 1, 1, 2, 1, 1, 2, 4, ... for `index` from 1: the universal restart strategy of Luby, Sinclair and
/// Zuckerman.
std::uint64_t get_luby_term(std::uint64_t index) {
    while (!is_power_of_two(index + 1)) index -= bit(highest_bit(index)) - 1;
    return (index + 1) / 2;
}

}  // namespace

class AliasingSolver {
public:
    explicit AliasingSolver(const HostMemory& host) : graph_(host), plan_{HostArray<std::uint64_t>(host)} {}

    Status initialize(const AliasingProblem& problem) {
        ASHLAR_TRY(graph_.build(problem));
        ASHLAR_TRY(plan_.offsets.grow_to(problem.item_count));
        capacity_ = problem.capacity;
        min_height_ = plan_.lower_bound = graph_.lower_bound;
        plan_.height = UINT64_MAX;
        const Result<std::uint64_t> work = try_greedy_order(GreedyOrder::largest_size);
        ASHLAR_TRY(work);
        greedy_work_ = *work;
        if (graph_.get_item_count() > min_reordered_item_count && greedy_work_ <= max_reordered_work)
            untried_order_count_ = std::size(other_greedy_orders);
        return {};
    }

    Status improve_plan(std::uint64_t work) {
        work_limit_ += (std::min)(work, UINT64_MAX - work_limit_);
        for (; untried_order_count_ != 0; --untried_order_count_, work_limit_ -= greedy_work_) {
            if (is_finished() || work_limit_ < greedy_work_) return {};
            ASHLAR_TRY(try_greedy_order(*(std::end(other_greedy_orders) - untried_order_count_)));
        }
        // The search's setup counts as work, so a small budget never pays for a large table.
        if (is_finished() || work_limit_ <= graph_.membership_count) return {};
        if (!search_) {
            if (const Status status = search_.emplace(graph_).initialize(); !status) {
                search_.reset();
                return status;
            }
            // A little slack makes a result within a small budget far more likely.
            begin_attempt(capacity_.value_or(min_height_ + min_height_ / 128));
        }
        while (!is_finished() && graph_.membership_count + search_->get_work() < work_limit_)
            ASHLAR_TRY(run_step(*search_));
        return {};
    }

    bool is_finished() const {
        return plan_.is_optimal || plan_.is_infeasible || (capacity_ && plan_.height <= *capacity_) ||
               (untried_order_count_ == 0 && graph_.membership_count > max_membership_count);
    }
    const AliasingPlan& get_plan() const { return plan_; }
    const HostMemory& get_host() const { return graph_.host; }

private:
    /// Returns the work done.
    Result<std::uint64_t> try_greedy_order(GreedyOrder order) {
        HostArray<std::uint64_t> offsets(graph_.host);
        ASHLAR_TRY(offsets.grow_to(graph_.get_item_count()));
        const Result<std::uint64_t> work = compute_greedy_layout(graph_, order, offsets);
        if (work) store_if_lower([&](std::uint32_t index) { return offsets[index]; });
        return work;
    }

    Status run_step(LayoutSearch& search) {
        const Result<LayoutSearch::Outcome> outcome = search.run_step();
        ASHLAR_TRY(outcome);
        if (*outcome == LayoutSearch::Outcome::solved) {
            store_if_lower([&](std::uint32_t index) { return search.get_offset(index); });
            begin_next_attempt();
        } else if (*outcome == LayoutSearch::Outcome::infeasible) {
            min_height_ = (target_height_ / graph_.height_step + 1) * graph_.height_step;
            update_proofs();
            begin_next_attempt();
        } else if (search.get_stall_count() >= restart_stall_count * get_luby_term(run_count_)) {
            on_stall(search);
        }
        return {};
    }

    void on_stall(LayoutSearch& search) {
        if (capacity_ || run_count_ < runs_per_attempt_) {
            ++run_count_;
            return search.restart();
        }
        abandoned_height_ = target_height_;
        if (++abandoned_count_ == attempts_per_round ||
            abandoned_height_ + graph_.height_step >= plan_.height) {
            abandoned_count_ = abandoned_height_ = 0;
            runs_per_attempt_ = 2 * runs_per_attempt_ + 1;
        }
        begin_next_attempt();
    }

    void begin_next_attempt() {
        if (is_finished()) return;
        if (abandoned_height_ >= plan_.height) abandoned_height_ = 0;
        // The bound is often easier than a height just above it, since it prunes sooner.
        if (abandoned_height_ == 0 && min_height_ == graph_.lower_bound) return begin_attempt(min_height_);
        const std::uint64_t low = (std::max)(min_height_, abandoned_height_);
        begin_attempt(low + (plan_.height - low) / 3);
    }

    void begin_attempt(std::uint64_t target_height) {
        target_height_ = (std::min)(target_height, plan_.height - 1);
        run_count_ = 1;
        search_->set_capacity(target_height_ - target_height_ % graph_.height_step);
    }

    template <class GetOffset>
    void store_if_lower(const GetOffset& get_offset) {
        std::uint64_t height = 0;
        for (std::uint32_t index = 0; index < graph_.get_item_count(); ++index)
            height = (std::max)(height, get_offset(index) + graph_.items[index].size);
        if (height >= plan_.height) return;
        plan_.height = height;
        for (std::uint32_t index = 0; index < graph_.get_item_count(); ++index)
            plan_.offsets[graph_.items[index].input_index] = get_offset(index);
        update_proofs();
    }

    void update_proofs() {
        plan_.is_optimal = plan_.height <= min_height_;
        plan_.is_infeasible = capacity_ && *capacity_ < min_height_;
    }

    ConflictGraph graph_;
    AliasingPlan plan_;
    std::optional<std::uint64_t> capacity_;
    std::optional<LayoutSearch> search_;
    std::uint64_t work_limit_ = 0;  ///< Less that of the other greedy orders.
    std::uint64_t greedy_work_ = 0;
    std::size_t untried_order_count_ = 0;
    std::uint64_t min_height_ = 0;        ///< Proven.
    std::uint64_t target_height_ = 0;     ///< Of the current attempt.
    std::uint64_t abandoned_height_ = 0;  ///< Of the last attempt in this round that ended undecided.
    std::uint64_t abandoned_count_ = 0;
    std::uint64_t run_count_ = 1;
    std::uint64_t runs_per_attempt_ = 1;
};

}  // namespace detail

Result<AliasingPlanner> AliasingPlanner::create(const AliasingProblem& problem, const HostMemory& host) {
    AliasingPlanner planner;
    planner.solver_.reset(host.create<detail::AliasingSolver>(host));
    if (!planner.solver_) return Error::out_of_host_memory;
    ASHLAR_TRY(planner.solver_->initialize(problem));
    return planner;
}

Status AliasingPlanner::improve_plan(std::uint64_t work) { return solver_->improve_plan(work); }

bool AliasingPlanner::is_finished() const { return solver_->is_finished(); }

const AliasingPlan& AliasingPlanner::get_plan() const { return solver_->get_plan(); }

void AliasingPlanner::SolverDeleter::operator()(detail::AliasingSolver* solver) const {
    solver->get_host().destroy(solver);
}

}  // namespace ashlar
