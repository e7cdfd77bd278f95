/** How much a failure says about its own cause. A more specific failure can explain a less specific one. */
export const Specificity = {
  /** A traceback without its exception. */
  Truncated: 0,
  /** A launcher's summary of a child's failure. */
  Teardown: 1,
  /** An exception that only refers to an error printed elsewhere. */
  Wrapper: 2,
  Abort: 3,
  /** A peer or worker exited or timed out. */
  Symptom: 4,
  Signal: 5,
  /** The scheduler or the kernel states why it ended the job. */
  Termination: 6,
  /** A library reports only that something failed in it. */
  Opaque: 7,
  /** A GPU status that many faults share. */
  Ambiguous: 8,
  Definite: 9,
} as const;
export type Specificity = (typeof Specificity)[keyof typeof Specificity];

/** All that `incidents` knows about a kind. A rule's `traits` override its family's, which override these. */
export const DEFAULT_TRAITS = {
  specificity: Specificity.Definite as Specificity,
  /** An ordinary Python error. `isUnclassified` marks the catch-all among them. */
  isGeneric: false,
  isUnclassified: false,
  /** Also occurs in programs that use no machine-learning framework. */
  isFrameworkIndependent: false,
  /** Programs often print it and continue. */
  isRecoverable: false,
  /** Libraries trigger it while they probe for an optional component. */
  isOptional: false,
  /** Reported as a warning even if the run continues. */
  isSlowFallback: false,
  /** An error even in a warning or a caught exception. */
  isAlwaysFatal: false,
  /** A user requested it, so it is only a warning. */
  isCancellation: false,
  /** A fault of the installation, which can explain a library's opaque error. */
  isEnvironment: false,
  /** Follows from an earlier sticky CUDA error. */
  usesGpu: false,
  /** Two different messages from one process are two faults. */
  isPerCallSite: false,
  /** Concerns a process group, so its traceback can be that of a healthy peer. */
  isDistributed: false,
  /** A communicator broke, as it does when any rank fails. */
  isCommunicatorError: false,
  /** Reports only that another rank, or a worker of this process, exited. */
  isPeerExit: false,
  isWorkerExit: false,
  /** The run stopped advancing, so a later signal is its consequence. */
  isHang: false,
  /** Something outside the program ended it, so no frame is at fault. */
  isExternalStop: false,
  /** The scheduler restarts the job, so later progress in the log shows that it recovered. */
  isRequeue: false,
  /** Can kill one process and leave the others waiting. */
  isMemoryExhaustion: false,
  /** Follows when an earlier command failed to write its output. */
  isMissingInput: false,
  /** One failure with the NaN losses printed before it. */
  isNonFinite: false,
};
export type CausalTraits = typeof DEFAULT_TRAITS;

/** Default traits by the first segment of a kind. */
export const FAMILY_TRAITS: Record<string, Partial<CausalTraits>> = {
  checkpoint: { isRecoverable: true },
  compile: { isRecoverable: true, isOptional: true, isSlowFallback: true },
  cublas: { usesGpu: true, specificity: Specificity.Ambiguous },
  cuda: { usesGpu: true },
  cudnn: { usesGpu: true, specificity: Specificity.Ambiguous },
  distributed: { isDistributed: true },
  install: { usesGpu: true, isRecoverable: true, isOptional: true, isEnvironment: true },
  memory: { isMemoryExhaustion: true },
  numerics: { isRecoverable: true, isNonFinite: true },
  python: { isGeneric: true, isFrameworkIndependent: true, isRecoverable: true, isOptional: true },
  system: { isFrameworkIndependent: true },
  tensor: { isPerCallSite: true },
};
