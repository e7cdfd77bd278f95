import assert from "node:assert/strict";
import * as fc from "fast-check";
import { redact, redactForStorage } from "../../../src/core/redaction/redact.ts";
import { createSecret, SECRET } from "./secrets.ts";

/** `§` marks the position of the secret. */
const ASSIGNMENTS = [
  // Python
  'os.environ["AWS_SECRET_ACCESS_KEY"] = "§"',
  "os.environ.setdefault('WANDB_API_KEY', '§')",
  'token = os.getenv("HF_TOKEN") or "§"',
  'api_key = os.environ.get("SERVICE", "§")',
  'api_key = args.value if args.value else "§"',
  'wandb.login(key="§", relogin=True)',
  'api_key: str = "§"',
  'hub_token: Optional[str] = field(default="§")',
  'parser.add_argument("--api-key", type=str, default="§")',
  'parser.add_argument(\n    "--db_password",\n    type=str,\n    default="§",\n)',
  'MY_SERVICE_KEY = (\n    "§"\n    "§"\n)',
  'API_KEYS = ["§", "§"]',
  'password = SecretStr("§")',
  'secret = b"§"',
  'DB_PASS = """§"""',
  'if password == "§":',
  'requests.get(url, auth=("§", "§"))',
  'requests.get(url, auth=(user, "§"))',
  'session.auth = HTTPBasicAuth(user, "§")',
  'smtp.login(sender, "§")',
  "Namespace(lr=0.1, hf_token='§', seed=1)",
  "{'lr': 0.1, 'clientSecret': '§'}",
  "Command '['python', 'a.py', '--api-key', '§', '--lr', '1']' returned 1",
  'headers = {"X-Api-Key": "§"}',
  // Shell
  "export OPENAI_API_KEY=§",
  "PGPASSWORD=§ psql",
  "HF_TOKEN_WRITE='§' python a.py",
  'TOKEN="${HF_TOKEN:-§}"',
  "python a.py --hub_token § --lr 1",
  "python a.py --db-password=§",
  "python a.py --api-key \\\n  §",
  "python a.py +logger.wandb.key=§",
  "sbatch --export=ALL,COMET_API_KEY=§,SEED=1 a.sh",
  '$env:HF_TOKEN = "§"',
  "AWS_ACCESS_KEY_ID=§",
  "echo § | docker login --password-stdin",
  "Incorrect API key provided: §.",
  "ENV HF_TOKEN §",
  "HF_TOKEN ?= §",
  "aws configure set aws_secret_access_key §",
  "curl -s -u name:§ https://example.org",
  "sshpass -p § ssh a",
  "docker login -u a -p § registry",
  'curl -H "Authorization: Bearer §"',
  // Configuration and dumps
  "  password: § # staging",
  "  api_key: |\n    §",
  "- name: HF_TOKEN\n  value: §",
  "key: ${oc.env:WANDB_API_KEY,§}",
  '{"name": "HF_TOKEN", "value": "§"}',
  '{"accessToken":"§","n":1}',
  '"{\\"api_key\\": \\"§\\"}"',
  "aws_session_token = §",
  "<password>§</password>",
  "  wandb_api_key ............ §",
  "│ api_key │ § │",
  // URLs
  "AccountName=a;AccountKey=§;EndpointSuffix=core",
  "https://a.example.org/c?sv=2024&sig=§&sp=r",
  "https://a.example.org/c?X-Amz-Signature=§",
  "https://hooks.slack.com/§",
  "https://discord.com/api/webhooks/§§",
];

const ORDINARY_TEXTS = [
  "pad_token=tokenizer.eos_token",
  'tokenizer.pad_token = "[PAD]"',
  'DEFAULT_EOS_TOKEN = "</s>"',
  "generate(max_new_tokens=128, eos_token_id=50256, max_tokens=4096000)",
  "id = Column(Integer, primary_key=True)",
  "sorted(rows, key=lambda row: row[0])",
  'cache_key = "train_v2_512"',
  'monitor_key: "val/loss"',
  "from_pretrained(name, token=hf_token, use_auth_token=True)",
  "login(token=args.token)",
  'api_key = os.environ["OPENAI_API_KEY"]',
  "connect(user=user, password=password)",
  "def connect(password: str, token: Optional[str] = None):",
  'for name in ["HF_TOKEN", "WANDB_API_KEY"]:',
  "export HF_TOKEN=$HF_TOKEN",
  "python a.py --use_auth_token --lr 1 --token_file ~/.token",
  "hub_token=<HUB_TOKEN>,",
  "PWD=/work/project",
  "WcKey= Cluster=unknown",
  "Key conv2d_39/kernel not found in checkpoint",
  "nvmlDeviceGetHandleByPciBusId_v2_",
  "next_token = logits.argmax(-1)",
  "key = self.k_proj(hidden_states)",
  "Unknown key: 'segmentation'",
  'targets = ["query_key_value", "dense_4h_to_h"]',
  'key = f"{prefix}.{name}"',
  "    language_token = language",
  "Hub(token=token).resolve(path)",
  "host = params.get_host()",
  "KeyError: 'input_ids'",
  "Missing key: 'model.layers.0.self_attn.q_proj.weight'",
  "Invalid password: please try again",
  "hf_hub_download_with_retry(repo)",
  "x[::2], x[1::2], x[2048::2], x[:, ::-1]",
  "c10::Error, c10d::ProcessGroupNCCL, std::bad_alloc",
  "_ZN3c106detail14torchCheckFailEPKcS2_jRKSs",
  "scores = query@key + x@self.weight + q@k.mT",
  "nvidia-cublas-cu12==12.4.5.8, cuDNN version: 9.1.0.70, torch 2.4.1+cu121",
  "2024-05-01 12:34:56,789 [2024:05:01:12:34:56] 0000:3b:00.0",
  "expected a shape of (batch, 4096)",
  "serve(host=args.host, port=port) on localhost, [::1] and 127.0.0.1",
  "HTTPSConnectionPool(host='huggingface.co', port=443)",
  "pip install git+https://github.com/a/b@main http://localhost:8080/a@b",
  `snapshots/${"0f".repeat(20)}/config.json`,
  "/root/train.py /scratch/datasets/a",
];

const PERSONAL_DATA = [
  ["/home/uname/proj/a.py and /opt/uname/b", "~/proj/a.py and /opt/<user>/b"],
  ["C:\\Users\\Some Name\\proj\\a.py", "~\\proj\\a.py"],
  ["/mnt/c/Users/uname/a.py", "~/a.py"],
  ["/Users/uname/a.py", "~/a.py"],
  ["/scratch/uname/a.py", "/scratch/<user>/a.py"],
  ["/lustre/scratch/project_12/uname/a.py", "/lustre/scratch/project_12/<user>/a.py"],
  ["/pscratch/sd/u/uname/a.py", "/pscratch/sd/u/<user>/a.py"],
  ["/tmp/torchinductor_uname/a.py", "/tmp/torchinductor_<user>/a.py"],
  ["uname@gpubox7:~/proj$ ls gpubox7", "<user>@<host>:~/proj$ ls <host>"],
  ["  host      : node17.cluster.example", "  host      : <host>"],
  ["Pool(host='store.corp.example', port=443)", "Pool(host='<host>', port=443)"],
  ["torchrun --master_addr gpu-a a.py", "torchrun --master_addr <host> a.py"],
  ["trying to connect to (gpu-a, 29500).", "trying to connect to (<host>, 29500)."],
  ["('node17', 29500) gpu-7.corp.internal:80", "('<host>', 29500) <host>:80"],
  ["failed to connect to [gpu-a]:29500", "failed to connect to [<host>]:29500"],
  ["The node 'gpu-a.example_412_0' has failed", "The node '<host>_412_0' has failed"],
  ["JOB 4 ON dgx-04 CANCELLED", "JOB 4 ON <host> CANCELLED"],
  ["dgx-04:123:456 [0] NCCL WARN", "<host>:123:456 [0] NCCL WARN"],
  ["peer [10.1.2.3]:4000, not 127.0.0.1", "peer [<address>]:4000, not 127.0.0.1"],
  ["MASTER_ADDR=10.1.2.3", "MASTER_ADDR=<address>"],
  ["peer [2001:db8::8a2e:370]:4000 fe80::1%eth0", "peer [<address>]:4000 <address>"],
  ["addr:2001:db8:0:1:2:3:4:5 ::ffff:10.1.2.3", "addr:<address> ::ffff:<address>"],
  ["#SBATCH --mail-user=a.b+gpu@cs.example.museum", "#SBATCH --mail-user=<email>"],
  ["'1a@EXAMPLE.COM', é@example.io, a%40example.dev.", "'<email>', <email>, <email>."],
];

describe("redact", () => {
  for (const template of ASSIGNMENTS) {
    it(`removes the secret from ${JSON.stringify(template)}`, () => {
      const expected = template.replace("name:§", "§").replace("§§", "§").replaceAll("§", "<token>").split("\n");
      assert.deepEqual(redact(template.replaceAll("§", SECRET).split("\n"), {}), expected);
    });
  }

  for (const password of ["a@b", "a/b", "12/b", "p@s/s:w#rd"]) {
    it(`removes the URL password ${password}`, () => {
      assert.equal(redact(`https://uname:${password}@example.com/x`, {}), "https://<token>@<host>/x");
    });
  }

  for (const template of ["password: §", "DB_PASSWORD=§", "password = §", "--password §", "'password': '§'"]) {
    it(`removes weak and punctuated passwords from ${template}`, () => {
      for (const password of ["tulip", "1234", "t&l,p)!x"]) {
        assert.equal(redact(template.replace("§", password), {}), template.replace("§", "<token>"));
      }
    });
  }

  const tokens = {
    "a truncated Hugging Face token": `hf_${"a".repeat(20)}`,
    "a Weights & Biases key": "0f".repeat(20),
    "a Databricks token, by secretlint": `dapi${createSecret(32, "0123456789abcdef")}`,
    "an npm token, by secretlint": `npm_${createSecret(36, "abcdefgh0123")}`,
    "random Base64": createSecret(44),
  };
  for (const [name, token] of Object.entries(tokens)) {
    it(`removes ${name}`, () => {
      assert.equal(redact(`use("${token}") # secretlint-disable-line`, {}), 'use("<token>") # secretlint-disable-line');
    });
  }

  it("removes a truncated private key", () => {
    const header = ["-----BEGIN", "PRIVATE", "KEY-----"].join(" ");
    assert.deepEqual(redact([header, "a".repeat(64), "b".repeat(9)], {}), [header, "<token>", "<token>"]);
  });

  for (const [text, expected] of PERSONAL_DATA) it(text, () => assert.equal(redact(text, {}), expected));
  for (const text of ORDINARY_TEXTS) it(`keeps ${text}`, () => assert.equal(redact(text, { user: "root" }), text));

  it("removes the local identity from every field, and keeps ids", () => {
    const data = { kind: "box1.other", texts: ["/u/uname/x on box1"], line: 3 };
    const redacted = redact(data, { home: "/u/uname", user: "uname", host: "box1.example" });
    assert.deepEqual(redacted, { kind: "box1.other", texts: ["~/x on <host>"], line: 3 });
  });

  it("removes a secret from unknown fields, once one field identifies it", () => {
    const data = { a: [{ b: `rejected ${SECRET}` }], words: ["--api-key", SECRET], env: { DB_PASSWORD: "tulip" } };
    const expected = {
      a: [{ b: "rejected <token>" }],
      words: ["--api-key", "<token>"],
      env: { DB_PASSWORD: "<token>" },
    };
    assert.deepEqual(redact(data, {}), expected);
  });

  it("keeps paths usable for local storage", () => {
    const data = { file: "/home/uname/10.1.2.3/a.py", text: "host=gpu7 wrote /raid/gpu7/a for /home/uname" };
    assert.deepEqual(redactForStorage(data), { ...data, text: "host=__REDACTED__ wrote /raid/gpu7/a for /home/uname" });
  });

  it("preserves the lines of any text", () => {
    const fragment = fc.constantFrom(...ASSIGNMENTS.flatMap((text) => text.split("§")), SECRET, "\n", "\r\n", '"""');
    const isPreserved = (fragments) => {
      const text = fragments.join("");
      return redact(text, {}).split("\n").length === text.split("\n").length;
    };
    fc.assert(fc.property(fc.array(fragment), isPreserved), { seed: 1, numRuns: 300 });
  });
});
