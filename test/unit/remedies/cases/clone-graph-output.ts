const HEADER = 'import torch\nmodel = torch.compile(build(), mode="reduce-overhead")\noutput = model(x)\n';

export default [
  {
    name: "clones a detached output",
    files: { "train.py": `${HEADER}outputs.append(output.detach()«→.clone()»)\n¶torch.cat(outputs)\n` },
  },
  {
    name: "leaves values that are copies",
    outcome: "nothing",
    files: { "train.py": `${HEADER}outputs.append(output.cpu())\nlosses.append(output.item())\n¶torch.cat(outputs)\n` },
  },
];
