"""Memory measured directly, on any model.

Start at `price`, which says what the past is worth. `context` and `gradient` ask what a model uses;
all three look at the places that `sampling` picks. `capacity` and `preference` ask what a state
holds, and `layers` puts those two questions to each layer of a model. The `battery` takes the
measures in turn, and a `profile` holds their answers.
"""

import lazy_loader

# The names are listed in __init__.pyi, and imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
