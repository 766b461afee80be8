#!/usr/bin/env node
// The part of flux-core 0.88's command line that Warren reads or advises, on node[1001-1004]. It keeps its state in a file.
const fs = require("node:fs");

const file = `${process.env.FLUX_URI}/flux.json`;
const state = fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, "utf8")) : { drained: {}, jobs: [] };
const HOSTS = ["node1001", "node1002", "node1003", "node1004"];
const args = process.argv.slice(2);
const [flags, words] = [args.filter((arg) => arg.startsWith("-")), args.filter((arg) => !arg.startsWith("-"))];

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

const isDrained = (host) => host in state.drained;
const COMMANDS = {
  "resource drain"([hostlist, ...reason]) {
    if (flags.includes("-no") || flags.includes("-i")) {
      for (const [host, why] of Object.entries(state.drained)) console.log(`1798604381.0|drained|${host}|${why}`);
      return;
    }
    if (expand(hostlist).some(isDrained) && !flags.includes("--update")) fail("[Errno 17] ranks already drained");
    for (const host of expand(hostlist)) state.drained[host] ??= reason.join(" ");
  },
  "resource undrain"([hostlist]) {
    if (!expand(hostlist).every(isDrained)) fail("[Errno 22] ranks not drained");
    for (const host of expand(hostlist)) delete state.drained[host];
  },
  "resource status"() {
    for (const host of HOSTS) console.log(`${isDrained(host) ? "drained" : "avail"}|${host}`);
  },
  "getattr instance-level": () => console.log(0),
  "config get": () => console.log(flags[0].replace("--default=", "")),
  "job id": () => console.log("18446744073709551615"),
  submit() {
    const expiration = Date.now() / 1000 + 3600;
    state.jobs.push({
      id: 2 ** 64,
      jobid: "ƒjpXCZedGfVQ",
      state: "RUN",
      username: "alice",
      name: "lammps",
      duration: 3600,
      expiration,
    });
    console.log("ƒjpXCZedGfVQ");
  },
  jobs: () => console.log(JSON.stringify({ jobs: state.jobs })),
};

const command = Object.keys(COMMANDS).find((name) => `${words.join(" ")} `.startsWith(`${name} `));
if (!command) fail("the stand-in has no such command");
const before = JSON.stringify(state);
COMMANDS[command](words.slice(command.split(" ").length));
if (JSON.stringify(state) !== before) fs.writeFileSync(file, JSON.stringify(state));
