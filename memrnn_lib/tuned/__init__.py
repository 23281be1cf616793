"""All the code that is written for speed rather than for reading.

Each of these modules has a plain twin, which the tests use as its oracle:

============== ============================================ ===========================
module         what it computes                             plain twin
============== ============================================ ===========================
``tiles``      a small matrix product in vector registers   ``c += a @ b``
``output``     the output layer, its loss and its gradients ``TiedModel.loss``
``gru``        a GRU layer and its gradients                ``units.gru_step``
``delta``      the delta rule, many words at once           ``units.delta_rule``
``replay``     an epoch on a GPU, as one CUDA graph         ``loop.train_epoch``
``hulls``      hulls, overlaps and centroids of all windows ``geometry.Window``
``regression`` read-outs at every lag, from one Gram matrix ``capacity.plain_capacity``
``pasts``      a passage after each of its likely pasts     ``price.read_pasts``
============== ============================================ ===========================

``twins`` chooses between the two in training. Numba compiles the kernels on first use, so the
package stays pure Python. ``compiling`` says how.
"""
