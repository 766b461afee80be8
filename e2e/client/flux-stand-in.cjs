#!/usr/bin/env node
// The part of flux-core's command line that Warren reads or advises. It keeps its state in a file, which a test may write.
const fs = require("node:fs");

const file = `${process.env.FLUX_URI}/flux.json`;
const state = {
  hosts: ["node1001", "node1002", "node1003", "node1004"],
  /** Each drain and undrain, as its name, its hosts, its reason and whether that overwrites the last. */
  log: [],
  jobs: [],
  /** More states in `flux resource status`, by host. */
  states: {},
  config: { policy: { limits: { duration: "1.5h" } } },
  level: 0,
  isGuest: false,
  ...(fs.existsSync(file) && JSON.parse(fs.readFileSync(file, "utf8"))),
};
const args = process.argv.slice(2);
const textFrom = args.includes("--") ? args.indexOf("--") : args.length;
const flags = args.slice(0, textFrom).filter((arg) => arg.startsWith("-"));
const words = [...args.slice(0, textFrom).filter((arg) => !arg.startsWith("-")), ...args.slice(textFrom + 1)];

function fail(message) {
  console.error(`flux-${words[0]}: ERROR: ${message}`);
  process.exit(1);
}

function expand(hostlist) {
  return (hostlist.match(/\d+(-\d+)?/g) ?? []).flatMap((range) => {
    const [first, last = first] = range.split("-").map(Number);
    return Array.from({ length: last - first + 1 }, (_, at) => `node${first + at}`);
  });
}

/** The first reason wins. */
const drained = {};
for (const [name, hostlist, reason, overwrites] of state.log)
  for (const host of expand(hostlist)) {
    if (name === "drain") drained[host] = overwrites ? reason : drained[host] || reason;
    else delete drained[host];
  }
const isDrained = (host) => host in drained;
const drainState = (host) =>
  state.jobs.some(({ nodelist = "" }) => expand(nodelist).includes(host)) ? "draining" : "drained";

const COMMANDS = {
  "resource drain"([hostlist, ...reason]) {
    if (flags.includes("-no") || flags.includes("-i")) {
      for (const [host, why] of Object.entries(drained)) console.log(`1798604381.0|${drainState(host)}|${host}|${why}`);
      return;
    }
    if (state.refusal) fail(state.refusal);
    const hosts = new Set(state.hosts);
    if (!expand(hostlist).every((host) => hosts.has(host))) fail("[Errno 22] invalid hostlist");
    if (expand(hostlist).some(isDrained) && flags.length === 0) fail("[Errno 17] ranks already drained");
    state.log.push(["drain", hostlist, reason.join(" "), flags.includes("--force")]);
  },
  "resource undrain"([hostlist]) {
    if (!expand(hostlist).every(isDrained)) fail("[Errno 22] ranks not drained");
    state.log.push(["undrain", hostlist]);
  },
  "resource eventlog"() {
    if (state.isGuest) fail("[Errno 1] Request requires owner credentials");
    console.log(JSON.stringify({ timestamp: 1, name: "resource-define", context: { method: "configuration" } }));
    for (const [at, [name, nodelist, reason]] of state.log.entries())
      console.log(JSON.stringify({ timestamp: 2 + at, name, context: { nodelist, reason } }));
  },
  "resource status"() {
    for (const [host, more] of Object.entries(state.states)) console.log(`${more}|${host}`);
    for (const host of state.hosts) console.log(`${isDrained(host) ? drainState(host) : "avail"}|${host}`);
  },
  "getattr instance-level": () => console.log(state.level),
  "getattr hostlist": () => console.log(state.hosts.join()),
  "getattr security.owner": () => console.log(process.getuid() + Number(state.isGuest)),
  "config get"([key]) {
    const value = key.split(".").reduce((table, name) => table?.[name], state.config);
    console.log(value === undefined ? flags[0].replace("--default=", "") : JSON.stringify(value));
  },
  "job id": () => console.log("18446744073709551615"),
  submit() {
    const now = Date.now() / 1000;
    const times = { duration: 3600, t_run: now, expiration: now + 3600 };
    const id = "18446744073709551615";
    state.jobs.push({ id, state: "RUN", username: "alice", name: "lammps", nodelist: "node1001", ...times });
    console.log("ƒjpXCZedGfVQ");
  },
  // As before 0.83, an id is only a number, which can be too large for JavaScript's.
  jobs: () => console.log(JSON.stringify({ jobs: state.jobs }).replaceAll(/"id":"(\d+)"/g, '"id": $1')),
};

const command = Object.keys(COMMANDS).find((name) => `${words.join(" ")} `.startsWith(`${name} `));
if (!command) fail("the stand-in has no such command");
const before = JSON.stringify(state);
COMMANDS[command](words.slice(command.split(" ").length));
if (JSON.stringify(state) !== before) {
  // Whole or not at all, as a reporter reads it at any moment.
  fs.writeFileSync(`${file}.${process.pid}`, JSON.stringify(state));
  fs.renameSync(`${file}.${process.pid}`, file);
}
