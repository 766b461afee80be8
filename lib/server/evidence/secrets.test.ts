import { generateKeyPairSync } from "node:crypto";
import { expect, test } from "vitest";
import { withoutSecrets } from "./secrets";

const { raw } = String;

// The text that must be removed is marked with « and ».
test.each([
  "Authorization: Bearer «abcdef123456» sent",
  "authorization: Basic «dXNlcjpwdw==» sent",
  "sent Basic «dXNlcjpwdw==» twice",
  "map[Authorization:«[Negotiate abc]» Accept:[*/*]]",
  "Cookie: «a=b; session=c»",
  '{"token": "«hunter2»", "slot": 3}',
  '{"password":"«two words»","slot":3}',
  raw`{"password":"«a\"b»","slot":3}`,
  raw`{"body":"{\"api_key\":\"«two words»\",\"slot\":3}"}`,
  '{"msg":"with token=«hunter2»","slot":3}',
  '{"name":"API_KEY","value":"«hunter2»"}',
  '{"credentials":{"user":"a","password":"«b»"}}',
  "DW_WORKFLOW_TOKEN=«hunter2» mpirun",
  "AWS_SECRET_ACCESS_KEY=«wJalr/K7MDENG+bPx» AWS_REGION=west",
  "aws_secret_access_key = «hunter2»",
  "api_key=«hunter2» X-Api-Key: «hunter2» apiKey:«hunter2» DB_PASS=«a,b» MYSQL_PWD='«a b»'",
  "failed to log in with password: «swordfish»",
  "failed to use token: «hunter2»",
  "using token: «swordfish»",
  "secretName=token=«hunter2»",
  "tool --token «hunter2» --password=«hunter2» --api-key '«a b»' -secret «hunter2» --verbose",
  '["tool","--token","«hunter2»","--verbose"]',
  "curl -u admin:«hunter2» && sshpass -p «hunter2» ssh",
  "https://«user:pw»@host/path s3://«id:a/b»@bucket https://«user:p@ss»@host redis://«:pw»@host",
  'password=«{abc123}» pass=«ab"cd» --token «-abc123» curl -u user:«1234»',
  "aws configure set aws_secret_access_key «wJalrXUtnFEMI»",
  "<password>«a b»</password> AccountKey=«hunter2» https://hooks.slack.com/services/«T0/B0/abc»",
  "secret: «|\n  two\n  lines»\nslot: 3",
  "cut at https://«user:hunt»…",
  "https://host/file?sig=«hunter2»",
  `got «ghp_${"a1".repeat(18)}» and «AKIA${"A1".repeat(8)}»`,
  "got «eyJhbGciOiJub25lIn0.eyJzdWIiOiJhIHRlc3QifQ.c2lnbmVk».",
])("%s", (line) => expect(withoutSecrets(line.replace(/[«»]/g, ""))).toBe(line.replace(/«.*?»/gs, "[removed]")));

test.each([
  "the token has expired, and the password is wrong",
  'failed to fetch token: serviceaccounts "nnf" not found',
  "open /var/run/secrets/kubernetes.io/serviceaccount/token: no such file or directory",
  'secret "nnf-dm-worker" not found, secretName: ssh, --token-file=/etc/token --password-stdin yes',
  '{"token":"","automountToken":false,"key":"cray.nnf.node"} PWD=/home --token --verbose',
  "the api_key parameter is missing, --token -v",
  "Basic configuration, Bearer authentication, rbac.authorization.k8s.io: forbidden",
  "S6RENE0R801234 nqn.2014-08.org.nvmexpress:uuid:3f2b8c1e-1111-4222-8333-444455556666 10.1.1.1@tcp:/lus",
  `docker-pullable://registry:5000/nnf-sos@sha256:${"a1".repeat(32)} containerd://${"b2".repeat(32)}`,
  "GET /redfish/v1/StorageServices/NNF/StoragePools/0/CapacitySources/0/ProvidingVolumes",
  "https://host:6443/users/a@b docker run -u 1000:1000",
])("%s stays", (line) => expect(withoutSecrets(line)).toBe(line));

test("a colour between a name and its value does not hide it", () =>
  expect(withoutSecrets("\x1b[36mtoken\x1b[0m=hunter2")).toBe("token=[removed]"));

const key = generateKeyPairSync("rsa", { modulusLength: 1024 }).privateKey.export({ type: "pkcs1", format: "pem" });
const lines = key.toString().trim().split("\n");
const STAMP = "2026-03-02T12:00:00.123456789Z ";
const BREAKS = ["\n", "\r\n", " ", raw`\n`, `\n${STAMP}`, `\n${STAMP}I0302 main.go:12] `];

test.each(
  Object.entries({ whole: lines, end: lines.slice(3), start: lines.slice(0, 5), middle: lines.slice(2, 6) }).flatMap(
    ([part, some]) => BREAKS.map((between) => ({ part, some, between })),
  ),
)("a private key's $part goes, with $between between its lines", ({ some, between }) => {
  const kept = withoutSecrets(["before", ...some, "after"].join(between));
  for (const line of some.filter((one) => !one.startsWith("-"))) expect(kept).not.toContain(line.slice(0, 12));
  expect(kept).toMatch(/^before[^]*after$/);
});

test("a private key that is cut in its first line goes", () =>
  expect(withoutSecrets(`${lines[0]} ${lines[1]?.slice(0, 30)}…`)).toBe(`${lines[0]}[removed]…`));

// Nothing is timed. A rule that took quadratic time would need many minutes for a megabyte.
test("a megabyte of near misses comes to an end", { timeout: 120_000 }, () => {
  const starts = ["", 'token="', raw`token=\"`, "token=", "://", "\x1b[", `${lines[0]}\n`];
  const repeats = ["token", "token=,", "eyJ-", "://a:", "-", "a", "\\", " ", ",", "#;", ":", "\x1b]", lines[0] ?? ""];
  for (const start of starts)
    for (const repeat of repeats) expect(() => withoutSecrets(start.padEnd(2 ** 20, repeat))).not.toThrow();
});
