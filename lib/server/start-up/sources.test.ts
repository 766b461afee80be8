import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { resolveSettings } from "@/lib/server/settings/settings";
import { readSources } from "./sources";

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "warren-"));
const file = path.join(folder, "warren.yaml");
afterAll(() => fs.rmSync(folder, { recursive: true }));

function read({ flags = "", env = {}, yaml = "" }: { flags?: string; env?: NodeJS.Dict<string>; yaml?: string }) {
  fs.writeFileSync(file, yaml);
  return resolveSettings(readSources(flags.split(" ").filter(Boolean), { WARREN_CONFIG: file, ...env }));
}

test("with nothing given, it listens on loopback and has no limit", () => {
  expect(read({})).toMatchObject({ host: "127.0.0.1", port: 3000, settle: 10_000, nodeTaint: true, limits: [] });
});

test("a flag beats a variable, which beats the file", () => {
  const settings = read({
    flags: "--port 1 --read-only=false",
    env: { WARREN_PORT: "2", WARREN_SETTLE: "2s", WARREN_READ_ONLY: "true", WARREN_CONTEXT: "" },
    yaml: "port: 3\nsettle: 3s\ncontext: lab",
  });
  expect(settings).toMatchObject({ port: 1, readOnly: false, settle: 2000, context: "lab" });
});

test.each([
  { flags: "--max-simultaneous-cordon-for-labels 2,cabinet --max-simultaneous-cordon-for-labels=10%,row,site/hall" },
  { env: { WARREN_MAX_SIMULTANEOUS_CORDON_FOR_LABELS: "2,cabinet; 10%,row,site/hall" } },
  { yaml: "maxSimultaneousCordonForLabels:\n  - 2,cabinet\n  - 10 %, row, site/hall" },
])("reads a repeated setting from %j", (given) => {
  expect(read(given).limits).toEqual([
    { most: 2, percent: false, by: "labels", keys: ["cabinet"] },
    { most: 10, percent: true, by: "labels", keys: ["row", "site/hall"] },
  ]);
});

test("a stronger source replaces a list, so -1 lifts the file's limit", () => {
  expect(read({ flags: "--max-simultaneous-cordon -1", yaml: "max-simultaneous-cordon: 2" }).limits).toEqual([]);
});

test("ignores the WARREN_PORT that Kubernetes sets for a Service called warren", () => {
  expect(read({ env: { WARREN_PORT: "tcp://127.0.0.1:80" } }).port).toBe(3000);
});

test("reads a file as Windows saves it, with paths from its own folder", () => {
  const settings = read({
    yaml: "\uFEFF# Site\r\nRead_Only: Yes\r\nsettle: 1 min 30 s\r\ndata-dir: state\r\nhost:\r\n",
  });
  expect(settings).toMatchObject({ readOnly: true, settle: 90_000, dataDir: `${folder}/state`, host: "127.0.0.1" });
});

test.each([{ flags: "--data-dir=~/state" }, { env: { WARREN_DATA_DIR: "~/state" } }, { yaml: "data-dir: ~/state" }])(
  "finds the home folder in %j",
  (given) => expect(read(given).dataDir).toBe(path.join(os.homedir(), "state")),
);

test.each([
  ["--max-simultaneous-cordon 1.5", '--max-simultaneous-cordon: "1.5" is not a whole number'],
  ["--max-simultaneous-cordon 101%", "a percentage up to 100%"],
  ["--max-simultaneous-cordon -2", '"-2" is not'],
  ["--max-simultaneous-cordon 2,cabinet", "must be one number or percentage"],
  ["--max-simultaneous-cordon-for-labels 2", "needs a key"],
  ["--max-simultaneous-cordon-for-taints 2,a=b", '"a=b" is not a label or taint key'],
  ["--settle 10", "not a duration with a unit"],
  ["--port 65536", "from 0 to 65535"],
  ["--node-taint=maybe", "neither true nor false"],
  ["--on-condition Ready=Perhaps", "not one of True, False, Unknown"],
  ["--kubeconfig=", "--kubeconfig is empty"],
  ["--demo --context lab", "--demo cannot be combined"],
  ["--node-taint=false --use-preferred-no-schedule-taint", "contradicts --use-preferred-no-schedule-taint"],
  ["--node-taint=false --on-condition-action drain", "contradicts --on-condition-action drain"],
  ["--on-condition ready", "ready=True holds on a healthy Node"],
  ["--on-condition Ready!=Unknown", "holds on a healthy Node"],
  ["--on-condition DiskPressure=False", "holds on a healthy Node"],
  ["--on-condition DiskPressure", "needs a limit"],
  ["--on-condition DiskPressure --max-simultaneous-cordon 1 --read-only", "contradicts --read-only"],
  ["--drain-scope namespaces --managed-namespaces ,", "needs --managed-namespaces"],
  ["--oidc-issuer https://localhost", "needs --auth cluster"],
])("refuses %s", (flags, message) => expect(() => read({ flags })).toThrow(message));

test.each([
  ["read-onyl: true", '"read-onyl" is not a setting'],
  ["read-only: true\nreadOnly: false", "read-only is given twice"],
  ["port: [1, 2]", `port in ${file}: it takes one value`],
  ["settle:\n  seconds: 3", "settle takes a value or a list of values"],
  ["port = 3", "it must hold key: value lines"],
])("refuses a file with %j", (yaml, message) => expect(() => read({ yaml })).toThrow(message));

test("names the variable or the file at fault, and quotes no secret", () => {
  expect(() => read({ env: { WARREN_SETTLE: "soon" } })).toThrow("WARREN_SETTLE: ");
  expect(() => read({ flags: `--config ${file}.gone` })).toThrow(`The settings file ${file}.gone cannot be used`);
  expect(() => read({ yaml: 'oidc-client-secret: "hush' })).toThrow(/^(?!.*hush).*line 1/s);
});

test("finds a peer's token file as it finds any other file", () => {
  const tokenFileOf = (given: Parameters<typeof read>[0]) => read(given).peer[0]?.tokenFile;
  expect(tokenFileOf({ yaml: "peer:\n  - east=https://east.example, east.token" })).toBe(`${folder}/east.token`);
  expect(tokenFileOf({ env: { WARREN_PEER: "east=https://east.example,~/t" } })).toBe(`${os.homedir()}/t`);
});
