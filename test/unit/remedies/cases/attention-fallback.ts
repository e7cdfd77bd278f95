export default [
  {
    name: "extends a list of backends",
    files: {
      "train.py": "with sdpa_kernel([SDPBackend.FLASH_ATTENTION«→, SDPBackend.MATH»]):\n    ¶attend(q, k, v)\n",
    },
  },
  {
    name: "enables the backend in the older context manager",
    files: { "train.py": "with torch.backends.cuda.sdp_kernel(enable_math=«False→True»):\n    ¶attend(q, k, v)\n" },
  },
  {
    name: "is withheld when the backend is allowed",
    outcome: "nothing",
    files: { "train.py": "with sdpa_kernel(SDPBackend.MATH):\n    ¶attend(q, k, v)\n" },
  },
];
