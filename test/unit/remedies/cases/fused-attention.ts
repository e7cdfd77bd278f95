const library = ["transformers/models/llama/modeling_llama.py eager_attention_forward"];
const LOADING = 'model = AutoModel.from_pretrained(name, attn_implementation="«eager→sdpa»")\n¶model(x)\n';

export default [
  { name: "changes attn_implementation", library, files: { "train.py": LOADING } },
  { name: "is unsafe for a failure outside attention", applicability: "unsafe", files: { "train.py": LOADING } },
  {
    name: "changes the configuration file that selects it",
    library,
    command: "python train.py --config run.yaml",
    files: {
      "train.py":
        'config = yaml.safe_load(open("run.yaml"))\n¶fit(AutoModel.from_config(base, attn_implementation=config["attention"]))\n',
      "run.yaml": "seed: 1\nattention: «eager→sdpa»\n",
    },
  },
  {
    name: "changes an attribute of the model's configuration",
    library,
    files: { "train.py": 'config._attn_implementation = "«eager→sdpa»"\n¶model(x)\n' },
  },
  {
    name: "keeps the mask, the scale and the dropout",
    files: {
      "train.py": `import torch
class Attention(torch.nn.Module):
    def __init__(self):
        self.drop = torch.nn.Dropout(0.1)
    def forward(self, x):
        q, k, v = self.split_heads(x)«
        att = torch.matmul(q, k.transpose(-2, -1)) * self.scale
        att = att.masked_fill(self.mask[:, :, :T, :T] == 0, float("-inf"))
        ¶att = att.softmax(dim=-1)
        att = self.drop(att)→»
        return «att @ v→torch.nn.functional.scaled_dot_product_attention(q, k, v, attn_mask=self.mask[:, :, :T, :T] != 0, dropout_p=self.drop.p if self.drop.training else 0.0, scale=self.scale)»
`,
    },
  },
  {
    name: "stops MultiheadAttention from returning unused weights",
    library: ["torch/nn/functional.py multi_head_attention_forward"],
    files: {
      "train.py": "attention = nn.MultiheadAttention(64, 4)\n¶y, _ = attention(x, x, x«→, need_weights=False»)\n",
    },
  },
  {
    name: "rewrites einsum, with a mask that is computed in between",
    files: {
      "train.py": `import torch
def attend(q, k, v):«
    ¶scores = torch.einsum("b h i d, b h j d -> b h i j", q, k) / 8→»
    future = torch.ones(T, T).triu(1).bool()
    return «torch.einsum("bhij,bhjd->bhid", scores.masked_fill(future, -torch.inf).softmax(-1), v)→torch.nn.functional.scaled_dot_product_attention(q, k, v, attn_mask=~future, scale=1 / 8)»
`,
    },
  },
  ...Object.entries({
    "attention maps that are requested":
      'model = load(attn_implementation="eager")\n¶model(x, output_attentions=True)\n',
    "weights that are returned":
      "def attend(q, k, v):\n    ¶w = (q @ k.transpose(-2, -1)).softmax(-1)\n    return w @ v, w\n",
    "scores with a bias":
      "def attend(q, k, v):\n    s = q @ k.transpose(-2, -1)\n    s += bias\n    ¶return s.softmax(-1) @ v\n",
    "a softmax over the queries": "def attend(q, k, v):\n    ¶return (q @ k.transpose(-2, -1)).softmax(-2) @ v\n",
  }).map(([name, source]) => ({ name: `leaves ${name}`, library, outcome: "nothing", files: { "train.py": source } })),
];
