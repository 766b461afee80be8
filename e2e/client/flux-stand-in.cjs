#!/usr/bin/env node
// The part of flux-core's command line that Warren reads or advises. It keeps its state in a file, which a test may write.
const fs = require("node:fs");

function expand(hostlist) {
  return (hostlist.match(/\d+(-\d+)?/g) ?? []).flatMap((range) => {
    const [first, last = first] = range.split("-").map(Number);
    return Array.from({ length: last - first + 1 }, (_, at) => `node${first + at}`);
  });
}

/** Returns what the command prints, or throws its error. */
function run(folder, args) {
  const file = `${folder}/flux.json`;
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
  const textFrom = args.includes("--") ? args.indexOf("--") : args.length;
  const flags = args.slice(0, textFrom).filter((arg) => arg.startsWith("-"));
  const words = [...args.slice(0, textFrom).filter((arg) => !arg.startsWith("-")), ...args.slice(textFrom + 1)];

  const lines = [];
  const print = (line) => lines.push(`${line}\n`);
  function fail(message) {
    throw new Error(`flux-${words[0]}: ERROR: ${message}`);
  }

  // The reason of each drained host. As in Flux, the first reason stays unless a drain overwrites it.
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
        for (const [host, why] of Object.entries(drained)) print(`1798604381.0|${drainState(host)}|${host}|${why}`);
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
      print(JSON.stringify({ timestamp: 1, name: "resource-define", context: { method: "configuration" } }));
      for (const [at, [name, nodelist, reason]] of state.log.entries())
        print(JSON.stringify({ timestamp: 2 + at, name, context: { nodelist, reason } }));
    },
    "resource status"() {
      for (const [host, more] of Object.entries(state.states)) print(`${more}|${host}`);
      for (const host of state.hosts) print(`${isDrained(host) ? drainState(host) : "avail"}|${host}`);
    },
    "getattr instance-level": () => print(state.level),
    "getattr hostlist": () => print(state.hosts.join()),
    "getattr security.owner": () => print(process.getuid() + Number(state.isGuest)),
    "config get"([key]) {
      const value = key.split(".").reduce((table, name) => table?.[name], state.config);
      print(value === undefined ? flags[0].replace("--default=", "") : JSON.stringify(value));
    },
    "job id": () => print("18446744073709551615"),
    submit() {
      const now = Date.now() / 1000;
      const times = { duration: 3600, t_run: now, expiration: now + 3600 };
      const id = "18446744073709551615";
      state.jobs.push({ id, state: "RUN", username: "alice", name: "lammps", nodelist: "node1001", ...times });
      print("ƒjpXCZedGfVQ");
    },
    // Like flux-core before 0.83, it gives an id only as a number, which can be too large for JavaScript to hold.
    jobs: () => print(JSON.stringify({ jobs: state.jobs }).replaceAll(/"id":"(\d+)"/g, '"id": $1')),
  };

  const command = Object.keys(COMMANDS).find((name) => `${words.join(" ")} `.startsWith(`${name} `));
  if (!command) fail("the stand-in has no such command");
  // A command that changes anything adds to the log or to the jobs.
  const size = () => state.log.length + state.jobs.length;
  const before = size();
  COMMANDS[command](words.slice(command.split(" ").length));
  if (size() !== before) {
    // Written under another name first, so that a command in another process never reads half of it.
    fs.writeFileSync(`${file}.${process.pid}`, JSON.stringify(state));
    fs.renameSync(`${file}.${process.pid}`, file);
  }
  return lines.join("");
}

/** `folder` is FLUX_URI. The output is for standard error if the exit code is not 0. */
function runFlux(folder, args) {
  try {
    return { exitCode: 0, output: run(folder, args) };
  } catch (error) {
    return { exitCode: 1, output: `${error.message}\n` };
  }
}

module.exports = { runFlux };

// The benchmark runs this file as a program. The specs call it through stand-in-flux.ts, which is quicker.
if (require.main === module) {
  const { exitCode, output } = runFlux(process.env.FLUX_URI, process.argv.slice(2));
  (exitCode === 0 ? process.stdout : process.stderr).write(output);
  process.exitCode = exitCode;
}
