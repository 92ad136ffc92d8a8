# kernlab's kernels and kernel matrices, as ours.

is_kernlab <- function(x) isS4(x) && identical(attr(class(x), "package"), "kernlab")

is_kernlab_constructor <- function(fun) {
  !is.primitive(fun) && environmentName(environment(fun)) == "kernlab"
}

# The kernel of a fit that names none.
implied_kernel <- function(x) {
  if (is_kernlab(x) && class(x)[1] == "kernelMatrix") precomputed_kernel()
}

from_kernlab <- function(kernel) {
  if (!is.function(kernel)) {
    abort("argument", "a kernel matrix goes in `x`, with no `kernel`")
  }
  parameters <- attr(kernel, "kpar")
  ours <- switch(class(kernel)[1],
    vanillakernel = linear_kernel(),
    rbfkernel = rbf_kernel(parameters$sigma),
    laplacekernel = matern_kernel(0.5, 1 / parameters$sigma),
    # kernlab's kernelMatrix() fails for this one when it is given two matrices.
    tanhkernel = function_kernel(function(x, y) {
      tanh(parameters$scale * tcrossprod(x, y) + parameters$offset)
    }),
    polykernel = if (parameters$scale > 0 && parameters$degree %% 1 == 0) {
      polynomial_kernel(parameters$degree, parameters$offset, parameters$scale)
    }
  )
  ours %||% function_kernel(function(x, y) kernlab::kernelMatrix(kernel, x, y))
}
