"""What the recorded results say: the paper's claims as checks, and the verdicts on them.

Start at `claims`. Then `checks` turns seeds into intervals, and `verdicts` judges the recorded
evidence. `indicators`, `sweeps`, `memory` and `units` each read one subject's results as tables.
"""

from ...intervals import Interval, Outcome, cost, difference, over_rises, which_seeds
from .checks import FIRST_FRESH_SEED, FIRST_ROUND, Rule, tukey_steps
from .claims import AGREEMENT, BPTT_BOUND, CLAIMS, Evidence, FAILS, GATED, HOLDS
from .claims import MATERIAL, NOT_RUN, ON_THE_RECIPE, PARTLY, SHORT_BPTT, TOO_FEW_SEEDS
from .claims import HALF, NEAR, ONE_PERCENT, PAPER_WINDOW, SAME_TREND, SETTLED, SLIGHT
from .claims import UNDETERMINED
from .indicators import CURVE_EXPERIMENTS, cloud_curves, curves, kept_by_wrong_text, mean_curves
from .indicators import OURS, at_window, full_size_recipes, placements, small_recipes
from .indicators import limited_scores, papers_phrase_map, scores_by_seed, system_indicators
from .indicators import training_records
from .memory import FIVE_WORDS, FULL, HIGHER, LIMITS, PAPERS_MEASURES, PERPLEXITY
from .memory import ablation_costs, compared, direction, enough_words, far_prices, finds, follows
from .memory import known_memories, limited, means_table, measured, price_tables, priced, prices
from .memory import recorded_pretrained, rows_of, study_of, summed_up
from .sweeps import EQUAL_TOKENS, PAPERS_UNITS, SCALED_RATE, SWEEPS, USUAL, VRNN_AT_5, bptt_cost
from .sweeps import perplexities, sweep_at_rate_5, sweep_runs, vrnn_at_rate_5, word_pairs
from .units import LEARNT, at_best_rates, at_lowest_loss, best_rates, beyond_bptt, memory_by_bptt
from .units import ranking, rate_search, span_accuracy, span_lengths
from .verdicts import TONES, Finding, evidence_by_seed, judge, scorecard, verdict_table
