/** The functions with which a pickle rebuilds NumPy scalars and arrays. NumPy 2 moved them to `numpy._core`. */
const RECONSTRUCTORS = ["scalar", "_reconstruct"];
const RECONSTRUCTOR_NAME = /^(numpy\._?core\.multiarray)\.(?:scalar|_reconstruct)$/;
const DATA_CLASS_NAME = /^numpy\.(?:ndarray|dtype|dtypes\.(?!Object|Void)\w{1,20}DType)$/;
/** Boolean, integer, floating-point, complex, string and time dtypes. `object` and `void` can hold any object. */
const DTYPE_CODES = "?bhilqBHILQefdgFDSUMm";

/**
 * Returns the module to import and the `add_safe_globals` entries that allow NumPy scalars and arrays, or undefined if
 * `refusedName` is not one of them. `hasPrivateCore` is true where the run's NumPy is known to have `numpy._core`.
 */
export function getNumpyAllowlist(
  refusedName: string,
  hasPrivateCore: boolean,
): { module: string; entries: string[] } | undefined {
  const dataClasses = ["numpy.ndarray", "numpy.dtype", `*(type(numpy.dtype(code)) for code in "${DTYPE_CODES}")`];
  if (DATA_CLASS_NAME.test(refusedName)) return { module: "numpy", entries: dataClasses };
  const pickledModule = RECONSTRUCTOR_NAME.exec(refusedName)?.[1];
  if (pickledModule === undefined) return undefined;
  // `numpy.core` exists in NumPy 1, and in NumPy 2 with a deprecation warning.
  const module = hasPrivateCore ? "numpy._core.multiarray" : pickledModule;
  // PyTorch lists a bare entry under its current `__module__`, which differs if another major version saved the file.
  const reconstructors = RECONSTRUCTORS.map((name) => `(${module}.${name}, "${pickledModule}.${name}")`);
  return { module, entries: [...reconstructors, ...dataClasses] };
}
