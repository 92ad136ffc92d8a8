//! An owned `geomexp_model`.

use super::{Closure, Kernel, Matrix, Outcome, filled, handle, scalar};
use geomexp::ffi::*;
use serde_json::{Value, json};
use std::ffi::CStr;

pub type ValueGetter<T> = unsafe extern "C" fn(*const geomexp_model, *mut T) -> i32;
pub type ArrayGetter<T> = unsafe extern "C" fn(*const geomexp_model, *mut T, usize) -> i32;

pub struct Model {
    pub raw: *mut geomexp_model,
    _closures: Vec<Closure>,
}

// SAFETY: a model is immutable, and its closures are Send and Sync.
unsafe impl Send for Model {}
// SAFETY: as above.
unsafe impl Sync for Model {}

impl Model {
    pub(super) fn own(raw: *mut geomexp_model, closures: Vec<Closure>) -> Self {
        Self { raw, _closures: closures }
    }

    pub fn from_call(call: impl FnOnce(*mut *mut geomexp_model) -> i32) -> Outcome<Self> {
        handle(call).map(|raw| Self::own(raw, Vec::new()))
    }

    pub fn load(bytes: &[u8]) -> Outcome<Self> {
        // SAFETY: a slice with its length, and a writable `out`.
        Self::from_call(|out| unsafe { geomexp_model_load(bytes.as_ptr(), bytes.len(), out) })
    }

    pub fn load_with_kernel(bytes: &[u8], kernel: &Kernel) -> Outcome<Self> {
        // SAFETY: as in `load`, and the kernel is live.
        let raw = handle(|out| unsafe {
            geomexp_model_load_with_kernel(bytes.as_ptr(), bytes.len(), kernel.raw, out)
        })?;
        Ok(Self::own(raw, Vec::from_iter(kernel.closure.clone())))
    }

    pub fn save(&self) -> Vec<u8> {
        // SAFETY: a live handle; NULL asks only for the size.
        let size =
            scalar(|size| unsafe { geomexp_model_save(self.raw, std::ptr::null_mut(), 0, size) })
                .unwrap();
        let mut written = 0;
        // SAFETY: a live handle, and a buffer with its length.
        let bytes = filled(size, |out, len| unsafe {
            geomexp_model_save(self.raw, out, len, &mut written)
        })
        .unwrap();
        assert_eq!(written, size);
        bytes
    }

    fn value<T: Default>(&self, get: ValueGetter<T>) -> T {
        // SAFETY: a live handle and a writable `out`.
        scalar(|out| unsafe { get(self.raw, out) }).unwrap()
    }

    fn values<T: Clone + Default>(&self, get: ArrayGetter<T>, len: usize) -> Vec<T> {
        // SAFETY: a live handle, and a buffer with its length.
        filled(len, |out, len| unsafe { get(self.raw, out, len) }).unwrap()
    }

    fn matrix(&self, get: ArrayGetter<f64>, n: usize, d: usize) -> Matrix {
        Matrix::new(n, d, self.values(get, n * d))
    }

    pub fn method(&self) -> i32 {
        self.value(geomexp_model_method)
    }

    pub fn n_rows(&self) -> usize {
        self.value(geomexp_model_n_rows)
    }

    pub fn n_columns(&self) -> usize {
        self.value(geomexp_model_n_columns)
    }

    pub fn n_clusters(&self) -> usize {
        self.value(geomexp_model_n_clusters)
    }

    pub fn center_width(&self) -> usize {
        self.value(geomexp_model_center_width)
    }

    pub fn objective(&self) -> f64 {
        self.value(geomexp_model_objective)
    }

    pub fn index_radius(&self) -> f64 {
        self.value(geomexp_model_index_radius)
    }

    pub fn n_iter(&self) -> usize {
        self.value(geomexp_model_n_iter)
    }

    pub fn n_landmarks(&self) -> usize {
        self.value(geomexp_model_n_landmarks)
    }

    pub fn approximation_error(&self) -> f64 {
        self.value(geomexp_model_approximation_error)
    }

    pub fn bandwidth(&self) -> f64 {
        self.value(geomexp_model_bandwidth)
    }

    pub fn n_radii(&self) -> usize {
        self.value(geomexp_model_n_radii)
    }

    pub fn converged(&self) -> bool {
        self.value(geomexp_model_converged) == 1
    }

    pub fn labels(&self) -> Vec<i32> {
        self.values(geomexp_model_labels, self.n_rows())
    }

    pub fn row_losses(&self) -> Vec<f64> {
        self.values(geomexp_model_row_losses, self.n_rows())
    }

    pub fn sizes(&self) -> Vec<usize> {
        self.values(geomexp_model_sizes, self.n_clusters())
    }

    pub fn cluster_weights(&self) -> Vec<f64> {
        self.values(geomexp_model_cluster_weights, self.n_clusters())
    }

    pub fn cluster_losses(&self) -> Vec<f64> {
        self.values(geomexp_model_cluster_losses, self.n_clusters())
    }

    pub fn landmark_rows(&self) -> Vec<usize> {
        self.values(geomexp_model_landmark_rows, self.n_landmarks())
    }

    pub fn centers(&self) -> Matrix {
        self.matrix(geomexp_model_centers, self.n_clusters(), self.center_width())
    }

    pub fn indices(&self) -> Matrix {
        self.matrix(geomexp_model_indices, self.n_clusters(), self.center_width())
    }

    pub fn radius_profile(&self) -> Matrix {
        self.matrix(geomexp_model_radius_profile, self.n_radii(), 3)
    }

    /// The answer to every query, for comparing two models exactly.
    pub fn answers(&self) -> Value {
        let mut answers = json!({
            "method": self.method(),
            "n_rows": self.n_rows(),
            "n_columns": self.n_columns(),
            "n_clusters": self.n_clusters(),
            "center_width": self.center_width(),
            "objective": self.objective(),
            "index_radius": self.index_radius(),
            "n_iter": self.n_iter(),
            "n_landmarks": self.n_landmarks(),
            "approximation_error": self.approximation_error(),
            "bandwidth": self.bandwidth(),
            "n_radii": self.n_radii(),
            "converged": self.converged(),
            "sizes": self.sizes(),
            "cluster_weights": self.cluster_weights(),
            "cluster_losses": self.cluster_losses(),
            "landmark_rows": self.landmark_rows(),
            "centers": self.centers().values,
            "indices": self.indices().values,
            "radius_profile": self.radius_profile().values,
        });
        for (name, values) in self.results() {
            answers.as_object_mut().unwrap().entry(name).or_insert(json!(values));
        }
        answers["column_names"] = json!(self.column_names());
        answers
    }

    /// Every result that the model lists.
    pub fn results(&self) -> Vec<(String, Vec<f64>)> {
        let read = |position| {
            let (mut name, mut axes, mut shape) = (std::ptr::null(), std::ptr::null(), [0; 3]);
            // SAFETY: a live handle, writable outputs, and a name that the library gave.
            unsafe {
                let lengths = shape.as_mut_ptr();
                scalar(|kind| {
                    geomexp_model_result_info(
                        self.raw, position, &mut name, kind, &mut axes, lengths,
                    )
                })
                .unwrap();
                let text = (!name.is_null()).then(|| CStr::from_ptr(name).to_str().unwrap())?;
                let values = filled(shape.iter().product(), |out, len| {
                    geomexp_model_result(self.raw, name, out, len)
                });
                Some((text.to_owned(), values.unwrap()))
            }
        };
        (0..).map_while(read).collect()
    }

    /// Each ends in a zero byte.
    pub fn column_names(&self) -> String {
        // SAFETY: a live handle, and NULL or a buffer with its length.
        let read = |out: *mut u8, len, size| unsafe {
            geomexp_model_column_names(self.raw, out.cast(), len, size)
        };
        let mut size = scalar(|size| read(std::ptr::null_mut(), 0, size)).unwrap();
        String::from_utf8(filled(size, |out, len| read(out, len, &mut size)).unwrap()).unwrap()
    }

    pub fn try_predict(&self, x: &Matrix) -> Outcome<Vec<i32>> {
        // SAFETY: a live handle, and each pointer comes with its own size.
        filled(x.n, |out, len| unsafe { geomexp_predict(self.raw, x.ptr(), x.n, x.d, out, len) })
    }

    #[track_caller]
    pub fn predict(&self, x: &Matrix) -> Vec<i32> {
        self.try_predict(x).unwrap()
    }

    /// Predicts `x` rounded to `f32`.
    pub fn try_predict_f32(&self, x: &Matrix) -> Outcome<Vec<i32>> {
        let values = x.to_f32();
        // SAFETY: as in `try_predict`.
        filled(x.n, |out, len| unsafe {
            geomexp_predict_f32(self.raw, values.as_ptr(), x.n, x.d, out, len)
        })
    }

    pub fn try_losses(&self, x: &Matrix) -> Outcome<Matrix> {
        let k = self.n_clusters();
        // SAFETY: as in `try_predict`.
        let values = filled(x.n * k, |out, len| unsafe {
            geomexp_predict_losses(self.raw, x.ptr(), x.n, x.d, out, len)
        })?;
        Ok(Matrix::new(x.n, k, values))
    }

    #[track_caller]
    pub fn losses(&self, x: &Matrix) -> Matrix {
        self.try_losses(x).unwrap()
    }

    pub fn try_predict_precomputed(&self, cross: &Matrix, diagonal: &[f64]) -> Outcome<Vec<i32>> {
        assert_eq!(diagonal.len(), cross.n);
        // SAFETY: as in `try_predict`.
        filled(cross.n, |out, len| unsafe {
            geomexp_predict_precomputed(
                self.raw,
                cross.ptr(),
                cross.n,
                cross.d,
                diagonal.as_ptr(),
                out,
                len,
            )
        })
    }

    pub fn try_losses_precomputed(&self, cross: &Matrix, diagonal: &[f64]) -> Outcome<Matrix> {
        assert_eq!(diagonal.len(), cross.n);
        let k = self.n_clusters();
        // SAFETY: as in `try_predict`.
        let values = filled(cross.n * k, |out, len| unsafe {
            geomexp_predict_losses_precomputed(
                self.raw,
                cross.ptr(),
                cross.n,
                cross.d,
                diagonal.as_ptr(),
                out,
                len,
            )
        })?;
        Ok(Matrix::new(cross.n, k, values))
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        // SAFETY: the handle is owned, and freed only here.
        unsafe { geomexp_model_free(self.raw) }
    }
}
