from .capacity import by_layer
from .defaults import STRICT_TOLERANCE
from .profile import share_kept
from .price import hedge, mixed, read_pasts
from .price_tables import KINDS
from .profile import QUANTITIES
