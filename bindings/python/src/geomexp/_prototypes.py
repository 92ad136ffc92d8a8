"""The parameters of the C functions in use. A test holds them to the header."""

from ctypes import (
    CFUNCTYPE,
    POINTER,
    byref,
    c_char,
    c_char_p,
    c_double,
    c_int32,
    c_int64,
    c_uint64,
    c_void_p,
)
from ctypes import c_size_t as SIZE
from typing import Any

import numpy as np


def start(values: Any) -> object:
    """A pointer to a packed array."""
    if values.flags.writeable and values.size:
        # A third of the time of the line below, which matters when predicting one row.
        return byref(c_char.from_buffer(values))
    return c_void_p(values.ctypes.data)


class ArrayOf:
    """A pointer parameter that takes a packed array of one type, or None."""

    def __init__(self, element: type[np.generic]) -> None:
        self.dtype = np.dtype(element)

    def from_param(self, values: Any) -> object:
        if values is None:
            return None
        if values.dtype != self.dtype or not values.flags.c_contiguous:
            raise TypeError(f"the library needs a C-ordered array of {self.dtype}")
        return start(values)


DOUBLES, FLOATS, INTS = ArrayOf(np.float64), ArrayOf(np.float32), ArrayOf(np.int32)
SIZES, BYTES = ArrayOf(np.uintp), ArrayOf(np.uint8)
HANDLE, NEW_HANDLE, USER, TEXT = c_void_p, POINTER(c_void_p), c_void_p, c_char_p

_REALS = POINTER(c_double)
PROGRESS_FN = CFUNCTYPE(c_int32, USER, c_double)
SUM_FN = CFUNCTYPE(c_int32, USER, _REALS, SIZE)
KERNEL_FN = CFUNCTYPE(c_int32, USER, _REALS, SIZE, _REALS, SIZE, SIZE, _REALS)
INDEX_FN = CFUNCTYPE(
    c_int32, USER, _REALS, SIZE, SIZE, POINTER(c_int32), _REALS, SIZE, c_double, _REALS
)
TIE_FN = CFUNCTYPE(c_int32, USER, _REALS, SIZE, SIZE, POINTER(c_int32))
EMPTY_CLUSTER_FN = CFUNCTYPE(
    c_int32, USER, _REALS, SIZE, SIZE, POINTER(c_int32), _REALS, SIZE, _REALS
)

_ROWS, _OUT, _LABELS = (DOUBLES, SIZE, SIZE), (DOUBLES, SIZE), (INTS, SIZE)
_PROGRESS, _GEOMETRY = (PROGRESS_FN, USER), (DOUBLES, DOUBLES)
_TEXTS, _BYTES_OUT = (POINTER(TEXT), SIZE), (BYTES, SIZE, POINTER(SIZE))
_LEARNING = (SIZE, *_PROGRESS, NEW_HANDLE)

PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "last_error_cell": (POINTER(SIZE), POINTER(SIZE)),
    # Data
    "data_new": (c_void_p, TEXT, SIZE, SIZE, SIZE, SIZE, NEW_HANDLE),
    "data_new_sparse": (
        *(c_void_p, TEXT, c_void_p, c_void_p, TEXT, SIZE),
        *(SIZE, SIZE, TEXT, c_int32, NEW_HANDLE),
    ),
    "data_set_array": (HANDLE, TEXT, c_void_p, TEXT, SIZE),
    "data_set_column_names": (HANDLE, *_TEXTS),
    "data_set_column_type": (HANDLE, SIZE, TEXT, *_TEXTS),
    "match_columns": (*_TEXTS, *_TEXTS, TEXT, SIZES, SIZE),
    # Kernels and geometry
    "kernel_linear": (NEW_HANDLE,),
    "kernel_rbf": (c_double, NEW_HANDLE),
    "kernel_rbf_median": (NEW_HANDLE,),
    "kernel_polynomial_scaled": (c_int32, c_double, c_double, NEW_HANDLE),
    "kernel_matern": (c_double, c_double, NEW_HANDLE),
    "kernel_matern_median": (c_double, NEW_HANDLE),
    "kernel_neighbors": (SIZE, NEW_HANDLE),
    "kernel_precomputed": (NEW_HANDLE,),
    "kernel_callback": (KERNEL_FN, USER, NEW_HANDLE),
    "kernel_matrix_geometry": (HANDLE, DOUBLES, SIZE, DOUBLES, SIZE, SIZE, *_GEOMETRY, *_OUT),
    "expectile_loss": (*_ROWS, DOUBLES, DOUBLES, *_GEOMETRY, *_OUT),
    "median_distance": (*_ROWS, *_GEOMETRY, _REALS),
    "quadrature_weights": (DOUBLES, SIZE, *_OUT),
    # Clusterers
    "kmeans_new": (SIZE, NEW_HANDLE),
    "expectile_new": (SIZE, NEW_HANDLE),
    "auto_new": (SIZE, NEW_HANDLE),
    "mixture_new": (SIZE, NEW_HANDLE),
    "kernel_kmeans_new": (SIZE, HANDLE, NEW_HANDLE),
    "kernel_expectile_new": (SIZE, HANDLE, NEW_HANDLE),
    "option_type": (TEXT, POINTER(c_int32)),
    "clusterer_set_int": (HANDLE, TEXT, c_int64),
    "clusterer_set_double": (HANDLE, TEXT, c_double),
    "clusterer_set_string": (HANDLE, TEXT, TEXT),
    "clusterer_set_matrix": (HANDLE, TEXT, DOUBLES, SIZE, SIZE),
    "clusterer_set_init_rows": (HANDLE, SIZES, SIZE),
    "clusterer_set_progress": (HANDLE, *_PROGRESS),
    "clusterer_set_index_callback": (HANDLE, INDEX_FN, INDEX_FN, USER),
    "clusterer_set_tie_callback": (HANDLE, TIE_FN, USER),
    "clusterer_set_empty_cluster_callback": (HANDLE, EMPTY_CLUSTER_FN, USER),
    "clusterer_set_smoother": (HANDLE, HANDLE),
    "clusterer_set_ranks": (HANDLE, c_int32, c_int32, SUM_FN, USER),
    "fit_data": (HANDLE, HANDLE, NEW_HANDLE),
    # Models
    "model_result_info": (HANDLE, SIZE, POINTER(TEXT), POINTER(c_int32), POINTER(TEXT), SIZES),
    "model_result": (HANDLE, TEXT, *_OUT),
    "model_n_rows": (HANDLE, POINTER(SIZE)),
    "model_labels": (HANDLE, *_LABELS),
    "model_column_names": (HANDLE, *_BYTES_OUT),
    "model_column_types": (HANDLE, *_BYTES_OUT),
    "model_levels": (HANDLE, SIZE, *_BYTES_OUT),
    "model_with_column_names": (HANDLE, *_TEXTS, NEW_HANDLE),
    "model_with_threads": (HANDLE, SIZE, NEW_HANDLE),
    "model_with_forgetting": (HANDLE, c_double, NEW_HANDLE),
    "model_slim": (HANDLE, NEW_HANDLE),
    "model_from_centers": (DOUBLES, DOUBLES, SIZE, SIZE, DOUBLES, NEW_HANDLE),
    "model_advice": (HANDLE, TEXT, *_BYTES_OUT),
    "model_choices": (HANDLE, TEXT, *_BYTES_OUT),
    "model_candidate_names": (HANDLE, *_BYTES_OUT),
    "model_update_data": (HANDLE, HANDLE, *_PROGRESS, NEW_HANDLE),
    "model_save": (HANDLE, *_BYTES_OUT),
    "model_load": (BYTES, SIZE, NEW_HANDLE),
    "model_load_with_kernel": (BYTES, SIZE, HANDLE, NEW_HANDLE),
    "model_smoother": (HANDLE, NEW_HANDLE),
    "model_draw": (HANDLE, SIZE, c_uint64, *_OUT, *_LABELS),
    # Predictions
    "predict": (HANDLE, *_ROWS, *_LABELS),
    "predict_f32": (HANDLE, FLOATS, SIZE, SIZE, *_LABELS),
    "predict_data": (HANDLE, HANDLE, *_LABELS),
    "predict_top": (HANDLE, *_ROWS, SIZE, INTS, *_OUT),
    "predict_top_f32": (HANDLE, FLOATS, SIZE, SIZE, SIZE, INTS, *_OUT),
    "predict_top_data": (HANDLE, HANDLE, SIZE, INTS, *_OUT),
    "predict_values": (HANDLE, HANDLE, TEXT, *_OUT, POINTER(SIZE)),
    "count_unseen_levels": (HANDLE, HANDLE, SIZES, SIZE),
    # Metrics
    "score": (HANDLE, HANDLE, _REALS),
    "adjusted_rand_index": (INTS, INTS, SIZE, _REALS),
    "normalized_mutual_information": (INTS, INTS, SIZE, _REALS),
    "variation_of_information": (INTS, INTS, SIZE, _REALS),
    "misclassification": (INTS, INTS, SIZE, _REALS),
    "silhouette_data": (HANDLE, HANDLE, INTS, SIZE, *_PROGRESS, *_OUT, _REALS),
    "davies_bouldin_data": (HANDLE, HANDLE, INTS, _REALS),
    "model_tail_ratios_data": (HANDLE, HANDLE, *_OUT),
    "model_check_rows_data": (HANDLE, HANDLE),
    "stability_data": (HANDLE, HANDLE, SIZE, c_double, _REALS),
    "sweep_k": (HANDLE, HANDLE, SIZES, SIZE, c_int32, SIZE, c_double, *_OUT),
    "suggested_k": (DOUBLES, SIZE, POINTER(SIZE), POINTER(TEXT)),
    "evidence": (HANDLE, HANDLE, HANDLE, SIZE, *_OUT, *_OUT),
    "describe": (HANDLE, HANDLE, INTS, NEW_HANDLE),
    "description_table": (HANDLE, *_OUT, POINTER(SIZE)),
    "description_texts": (HANDLE, TEXT, TEXT, *_BYTES_OUT),
    # Curves
    "series_new": (NEW_HANDLE,),
    "series_add_grid": (HANDLE, TEXT, HANDLE, DOUBLES),
    "series_add_long": (HANDLE, TEXT, INTS, DOUBLES, DOUBLES, SIZE, SIZE),
    "series_features": (HANDLE, SIZE, TEXT, c_uint64, *_LEARNING),
    "smoother_from_series": (HANDLE, c_int32, SIZE, c_double, DOUBLES, TEXT, c_double, *_LEARNING),
    "smoother_apply": (HANDLE, HANDLE, SIZE, *_PROGRESS, *_OUT, *_OUT),
    "smoother_channel_name": (HANDLE, SIZE, *_BYTES_OUT),
    "typical_series": (HANDLE, HANDLE, SIZE, *_LABELS),
    "smoother_evaluate": (HANDLE, *_ROWS, DOUBLES, SIZE, c_int32, *_OUT),
    "smoother_result": (HANDLE, TEXT, *_OUT, POINTER(SIZE)),
    "smoother_save": (HANDLE, *_BYTES_OUT),
    "smoother_load": (BYTES, SIZE, NEW_HANDLE),
}
