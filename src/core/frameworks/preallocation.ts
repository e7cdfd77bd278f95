/** Libraries that reserve most GPU memory at startup. `limitPattern` matches source that already prevents it. */
export const PREALLOCATING_LIBRARIES = [
  {
    name: "JAX",
    importPattern: /^[ \t]{0,40}(?:from |import (?:[\w.]{1,40}, ){0,12})(?:jax|flax|optax|brax|gymnax|mujoco\.mjx)\b/m,
    limitPattern: /jax_platform(?:s|_name)\W{1,8}cpu|XLA_PYTHON_CLIENT_ALLOCATOR/i,
    variable: "XLA_PYTHON_CLIENT_PREALLOCATE",
    value: "false",
  },
  {
    name: "TensorFlow",
    importPattern: /^[ \t]{0,40}(?:from |import (?:[\w.]{1,40}, ){0,12})tensorflow(?:_datasets|_hub)?\b/m,
    limitPattern: /set_memory_growth|set_visible_devices|set_logical_device_configuration|allow_growth/,
    variable: "TF_FORCE_GPU_ALLOW_GROWTH",
    value: "true",
  },
];
