#include "base/input_error.h"
#include "base/supervision.h"
#include "model/io/cell_names.h"
#include "samplers/closed_chain.h"
#include "samplers/counted_sampler.h"
#include "samplers/subset_simulation.h"

namespace nearmiss {
namespace {

struct RareSettings {
  std::int64_t count = 400'000;  ///< Oracle queries.
  int particles = 250;
  Envelope envelope = kNominal;
  int pair = kNone;  ///< kNone for a miss of any pair.
};

// Enough for some twenty levels, and so for probabilities down to 1e-12.
constexpr std::int64_t kQueriesPerParticle = 48;
// Misses that each replicate takes as samples, so that they become findings.
constexpr std::int64_t kMissesTaken = 4;
// Along most of the contact the model is sound. Weighing its excess above the gap makes the
// particles gather where it is not, while they can still move.
constexpr double kExcessWeight = 8;
constexpr double kLeastScore = 1e-15;

class Rare final : public CountedSampler {
 public:
  Rare(const RareSettings& settings, std::int64_t share, const SamplerContext& context)
      : CountedSampler(settings.count / share * share, share),
        settings_(settings),
        cell_(context.cell),
        context_(context) {}

  [[nodiscard]] std::optional<EstimatedMisses> estimates() const override {
    return EstimatedMisses{settings_.envelope, settings_.pair};
  }

  void Generate(std::int64_t unit, SampleSink& sink) const override {
    Probe& probe = ProbeOf(sink);
    RandomStream random(context_.seed, context_.index, unit);
    CheckerAnswers answers;
    // On a closed chain a particle is a start, and stands for the pose that closing it leads to. So
    // the estimate is for the distribution of the random samples.
    const auto closes = [&](JointValues q) {
      ThrowIfCancelled();
      return CloseChain(cell_, q);
    };
    const auto score = [&](Configurations starts) {
      std::vector<double> values;
      std::vector<std::size_t> closed;
      for (std::size_t i = 0; i < starts.size(); ++i) {
        JointValues q(starts[i].begin(), starts[i].end());
        if (!CloseChain(cell_, q)) continue;
        closed.push_back(i);
        values.insert(values.end(), q.begin(), q.end());
      }
      const Configurations batch{values, starts.joints};
      std::vector<double> scores(starts.size(), kInfinity);
      if (closed.empty()) return scores;
      probe.checker().Check(batch, settings_.pair == kNone ? kInfinity : 0, answers);
      for (std::size_t i = 0; i < batch.size(); ++i) {
        scores[closed[i]] = Score(batch[i], answers.at(i, settings_.envelope), probe);
      }
      return scores;
    };
    const SubsetEstimate estimate = SimulateSubsets(
        cell_.joints, settings_.particles, ShareOf(unit) - kMissesTaken, score, random, closes);
    probe.NoteEstimate(estimate.probability);
    const std::int64_t found = std::ssize(estimate.events);
    const std::int64_t taken = std::min(found, kMissesTaken);
    for (std::int64_t i = 0; i < taken; ++i) sink.Take(estimate.events[i * found / taken], {});
  }

 private:
  /// 0 exactly for a miss. Any other choice only changes how noisy the estimate is.
  [[nodiscard]] double Score(std::span<const double> q, const Reading& answer, Probe& probe) const {
    if (answer.failed) return kInfinity;
    Reading truth;
    Reading model = answer;
    if (settings_.pair == kNone) {
      truth = probe.Nearest(q, settings_.envelope);
    } else {
      const PairTruth measured = probe.Measure(q, settings_.pair);
      truth = {measured.hazard[settings_.envelope],
               measured.distance - (settings_.envelope == kWorstCase ? measured.deflection : 0),
               settings_.pair};
      model.pair = settings_.pair;
      model.distance = probe.checker().PairDistance(q, settings_.pair)[settings_.envelope];
    }
    if (truth.raised && !answer.raised) return 0;
    if (truth.pair == kNone) return kInfinity;
    const double gap = std::max(truth.distance - cell_.pairs[truth.pair].clearance, kLeastScore);
    double spare = std::numeric_limits<double>::quiet_NaN();
    if (model.pair != kNone) spare = model.distance - cell_.pairs[model.pair].margin;
    // An alarm that the distance does not explain is another pair's, or the checker gives none.
    if (answer.raised && !(spare <= 0)) return kInfinity;
    return std::isnan(spare) ? gap : std::max(gap, kExcessWeight * (gap - spare));
  }

  RareSettings settings_;
  const Cell& cell_;
  SamplerContext context_;
};

SamplerFactory ReadRare(const Setting& table, const Cell& cell) {
  auto rare = ReadCounted<RareSettings>(table, {"particles", "envelope", "bodies"});
  rare.particles =
      static_cast<int>(table.Or("particles", std::int64_t{rare.particles}).Count(20, 100'000));
  if (table.Or("envelope", "nominal").Choice({"nominal", "worst_case"}) != "nominal")
    rare.envelope = kWorstCase;
  if (const auto bodies = table.Find("bodies")) {
    const std::vector<int> pairs = ReadPairPattern(*bodies, cell);
    if (pairs.size() > 1) bodies->Expected("one pair; leave it out to estimate for all pairs");
    rare.pair = pairs.front();
  }
  return [rare](const SamplerContext& context) {
    const std::int64_t share = kQueriesPerParticle * rare.particles;
    if (rare.count < 2 * share) {
      throw InputError({context.Name()},
                       "the count is too small for two replicates, so the estimate would have no "
                       "error; raise it to " +
                           std::to_string(2 * share) + " or more");
    }
    return std::make_unique<Rare>(rare, share, context);
  };
}

}  // namespace

SamplerKind RareKind() {
  return {"rare",
          {.budget = Budget::kQueries,
           .is_uniform = false,
           .is_list = false,
           .asks_checker = true,
           .takes_pairs_in_turn = false,
           .holds_tools = false,
           .if_empty = nullptr},
          ReadRare};
}

}  // namespace nearmiss
