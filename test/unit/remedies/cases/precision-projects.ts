export const FLOAT16_FAILURE = { failingDtype: "float16" };
export const FLOAT16_WEIGHTS = { failingDtype: "float16", weightDtype: "float16" };

/** A script that reads `TrainingArguments` from its flags or from a file. */
export const PARSER_SCRIPT = `from transformers import HfArgumentParser, Trainer, TrainingArguments
(arguments,) = HfArgumentParser(TrainingArguments).parse_args_into_dataclasses()
¶Trainer(model=build(), args=arguments).train()
`;
