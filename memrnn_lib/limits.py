"""The usual sizes, and those that the library refuses at once, rather than after an hour."""

SEQUENCE_LENGTH = 35  # the paper's T
PAPER_WINDOW = 15  # where the paper finds that its curves level off
SWEEP_LENGTHS, SWEEP_SEEDS, SWEEP_TOLERANCE = (5, 15, 35), 3, 0.05

MAX_LENGTH = 1_024  # positions in a sequence; the work per sequence grows with its square
MAX_POINTS = 2_500_000  # points in one t-SNE fit
MAX_POSITIONS = 10_000_000  # sequences × length, in arrays to be measured
MAX_WIDTH = 8_192  # dimensions of a state
MAX_VOCABULARY = 500_000
MAX_TEXT_BYTES = 1_000_000_000
MAX_SEED = 2**32 - 1
MIN_SPLIT_TOKENS = 100
MIN_BOOK_TOKENS = 10 * SEQUENCE_LENGTH  # of validation text: enough for t-SNE at perplexity 100
