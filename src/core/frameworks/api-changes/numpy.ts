import { defineKeywords, defineNames, type ApiChange } from "./api-change.ts";

const library = "NumPy";

/** Returns `aliases` with both names qualified by `numpy`. */
function qualifyAliases(aliases: string): Record<string, string> {
  const pairs = aliases.split(/\s+/).map((pair) => pair.split("=").map((name) => `numpy.${name}`));
  return Object.fromEntries(pairs) as Record<string, string>;
}

export const NUMPY_CHANGES: ApiChange[] = [
  ...defineNames(
    { library, version: "1.24", since: "1" },
    {
      "numpy.float": "float",
      "numpy.int": "int",
      "numpy.complex": "complex",
      "numpy.object": "object",
      "numpy.str": "str",
      "numpy.unicode": "str",
    },
  ),
  ...defineNames({ library, version: "1.24", isRestored: true }, { "numpy.bool": "bool", "numpy.long": "int" }),
  ...defineNames(
    { library, version: "2.0", since: "1" },
    {
      "numpy.math": "math",
      ...qualifyAliases(`float_=float64 complex_=complex128 cfloat=complex128 longfloat=longdouble string_=bytes_
        unicode_=str_ bool8=bool_ int0=intp uint0=uintp Inf=inf Infinity=inf infty=inf PINF=inf NaN=nan NAN=nan
        product=prod cumproduct=cumprod alltrue=all sometrue=any round_=round mat=asmatrix row_stack=vstack`),
    },
  ),
  ...defineNames(
    { library, version: "2.0", since: "1", defaults: [["dtype", 1, "float"]] },
    qualifyAliases("asfarray=asarray"),
  ),
  ...defineNames(
    { library, version: "2.0", since: "1.25" },
    qualifyAliases(`VisibleDeprecationWarning=exceptions.VisibleDeprecationWarning AxisError=exceptions.AxisError
      ComplexWarning=exceptions.ComplexWarning`),
  ),
  ...defineNames({ library, version: "2.4", since: "2.0" }, qualifyAliases("trapz=trapezoid")),
  ...defineNames(
    { library, version: "2.4", caveat: "`isin` keeps the shape of its first argument, whereas `in1d` flattened it." },
    qualifyAliases("in1d=isin"),
  ),
  ...defineKeywords({ library, version: "2.4", since: "2.1", callees: ["numpy.reshape"] }, { newshape: "shape" }),
  ...defineKeywords(
    { library, version: "2.4", since: "1.22", callees: ["numpy.percentile", "numpy.quantile"] },
    { interpolation: "method" },
  ),
  {
    type: "member",
    library,
    version: "2.3",
    name: "tostring",
    owner: /ndarray$/,
    example: "numpy.ndarray",
    rewrite: (receiver) => `${receiver}.tobytes`,
  },
];
