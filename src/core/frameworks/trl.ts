/**
 * Matches TRL's subclasses of `TrainingArguments`. They override two defaults: `gradient_checkpointing` is true, and an
 * unset `bf16` is `not fp16`.
 */
export const TRL_CONFIG_CLASS =
  /\b(?:SFT|DPO|GRPO|ORPO|KTO|CPO|BCO|GKD|PPO|RLOO|Reward|OnlineDPO|Distillation)Config\b/;
