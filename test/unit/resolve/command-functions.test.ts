import { itFinds } from "./support.ts";

const BODY = "    loader = DataLoader(data, batch_size=size, shuffle=True)\n";
const createTyperFiles = (parameter) => ({
  "train.py": `import typer\ndef main(${parameter}):\n${BODY}typer.run(main)\n`,
});
const createFireFiles = (size, start) => ({
  "train.py": `import fire\ndef train(name, size=${size}):\n${BODY}${start}\n`,
});
const createClickScript = (size) =>
  `import click\n@click.command()\n@click.option("--size", default=${size}, envvar="BS")\ndef main(size):\n${BODY}main()\n`;
const createTyroFiles = (size) => ({
  "train.py": `import tyro\n@dataclass\nclass Data:\n    batch_size: int = 4\n@dataclass\nclass Args:\n    data: Data = field(default_factory=lambda: Data(batch_size=${size}))\nargs = tyro.cli(Args)\nloader = DataLoader(data, batch_size=args.data.batch_size, shuffle=True)\n`,
});

describe("libraries that fill in parameters or fields", () => {
  itFinds("train-batch", {
    "typer's own name for an option": {
      command: "python train.py -b «32»",
      files: createTyperFiles('size: Annotated[int, typer.Option("--batch", "-b")] = 4'),
    },
    "the same in a default": {
      command: "python train.py --batch=«32»",
      files: createTyperFiles('size: int = typer.Option(4, "--batch")'),
    },
    "typer's default": {
      command: "python train.py",
      files: createTyperFiles('size: int = typer.Option(«4», "--batch")'),
    },
    "an option's variable": { command: "BS=«32» python train.py", files: { "train.py": createClickScript(4) } },
    "a flag over that variable": {
      command: "BS=32 python train.py --size «8»",
      files: { "train.py": createClickScript(4) },
    },
    "the default without it": { command: "python train.py", files: { "train.py": createClickScript("«4»") } },
    "fire's words by position": { command: "python train.py big «32»", files: createFireFiles(4, "fire.Fire(train)") },
    "after the function's name": {
      command: "python train.py train big «32»",
      files: createFireFiles(4, "fire.Fire()"),
    },
    "beside a flag": { command: "python train.py --name big «32»", files: createFireFiles(4, "fire.Fire(train)") },
    "fire's default": { command: "python train.py big", files: createFireFiles("«4»", "fire.Fire(train)") },
    "a nested dataclass's factory": { command: "python train.py", files: createTyroFiles("«32»") },
    "a flag over that factory": { command: "python train.py --data.batch-size «8»", files: createTyroFiles(32) },
    "a default that a subclass gives Transformers' field": {
      command: "python train.py --output_dir o",
      files: {
        "train.py":
          "@dataclass\nclass Args(TrainingArguments):\n    per_device_train_batch_size: int = field(default=«32»)\n(args,) = HfArgumentParser(Args).parse_args_into_dataclasses()\n",
      },
    },
  });
});
