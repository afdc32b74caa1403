#include "tests/search/planted_faults/faulty_checkers.h"

#include <cmath>

namespace nearmiss::test {
namespace {

struct Habits {
  std::function<bool(std::span<const double>, int)> is_blind = nullptr;
  std::function<void(std::span<double>, std::span<const double>)> distort = nullptr;
  bool is_terse = false;
};

class Wrapped final : public Checker {
 public:
  Wrapped(CheckerPointer inner, Habits habits)
      : inner_(std::move(inner)), habits_(std::move(habits)) {}

  [[nodiscard]] CheckerPointer Clone() const override {
    return std::make_unique<Wrapped>(inner_->Clone(), habits_);
  }

  void Check(Configurations q, double distance_cap, CheckerAnswers& answers) override {
    std::vector<double> seen(q.values.begin(), q.values.end());
    for (std::size_t i = 0; habits_.distort && i < q.size(); ++i) {
      habits_.distort(std::span(seen).subspan(i * q.joints, q.joints),
                      previous_.empty() ? q[i] : previous_);
      previous_.assign(q[i].begin(), q[i].end());
    }
    inner_->Check({seen, q.joints}, distance_cap, answers);
    if (habits_.distort) return;
    const CheckerAnswers sound = answers;
    answers.Reset(q.size(), kMostPairs);
    for (std::size_t i = 0; i < q.size(); ++i) {
      for (const Envelope envelope : kEnvelopes) {
        Reading& reading = answers.at(i, envelope) = sound.at(i, envelope);
        if (habits_.is_terse) {
          reading = {reading.raised, std::nan("")};
          continue;
        }
        reading.raised = false;
        sound.ForEachFlagged(i, envelope, [&](int pair) {
          if (!habits_.is_blind(q[i], pair)) answers.Flag(i, envelope, pair);
        });
      }
    }
  }

  [[nodiscard]] PerEnvelope<double> PairDistance(std::span<const double> q, int pair) override {
    if (habits_.is_terse) return {std::nan(""), std::nan("")};
    std::vector<double> seen(q.begin(), q.end());
    if (habits_.distort) habits_.distort(seen, q);
    return inner_->PairDistance(seen, pair);
  }

  [[nodiscard]] CheckerAbilities abilities() const override {
    return {.flags_pairs = !habits_.is_terse, .uses_model = !habits_.is_terse};
  }

 private:
  static constexpr std::size_t kMostPairs = 256;  // In the cells of these tests.

  CheckerPointer inner_;
  Habits habits_;
  std::vector<double> previous_;
};

}  // namespace

CheckerPointer Blinded(CheckerPointer inner,
                       std::function<bool(std::span<const double>, int)> is_blind) {
  return std::make_unique<Wrapped>(std::move(inner), Habits{.is_blind = std::move(is_blind)});
}

CheckerPointer Distorted(CheckerPointer inner,
                         std::function<void(std::span<double>, std::span<const double>)> distort) {
  return std::make_unique<Wrapped>(std::move(inner), Habits{.distort = std::move(distort)});
}

CheckerPointer YesOrNo(CheckerPointer inner) {
  return std::make_unique<Wrapped>(std::move(inner), Habits{.is_terse = true});
}

}  // namespace nearmiss::test
