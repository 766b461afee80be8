import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { realFluxLine } from "../client/real-flux";
import { findOnPath } from "../cluster/binaries";
import { Fleet } from "../cluster/fleet";
import { startCluster } from "../cluster/test-cluster";
import { Warren } from "../support/warren";
import { ms, report, sideBySide, timed } from "./figures";
import { type Lab, poll } from "./lab";

function standIn(folder: string, hosts: string[]) {
  fs.symlinkSync(path.join(import.meta.dirname, "../client/flux-stand-in.cjs"), `${folder}/flux`);
  fs.writeFileSync(`${folder}/flux.json`, JSON.stringify({ hosts }));
  return { env: { FLUX_URI: folder, PATH: `${folder}:${process.env.PATH}` }, stop() {} };
}

async function realFlux(folder: string, hosts: string[]) {
  const flux = spawn(realFluxLine(folder, hosts), { shell: true });
  return { env: { FLUX_URI: String(await once(flux.stdout, "data")).trim() }, stop: () => flux.stdin.end() };
}

async function startReporter({ url, api }: Warren, env: Record<string, string>) {
  const reporter = new Warren({ flags: ["watch-flux", "--manage-computes", "--server", url], env });
  await poll(async () => (await api.get("/overview")).managesComputes);
  return reporter;
}

async function carryOut({ api }: Warren, action: string, targets: string, terms = {}) {
  const id = await api.start(action, targets, terms);
  await poll(async () => (await api.operation(id)).state === "done", 50);
}

/** On a cluster of its own, as the settle time needs NNF's controller. */
export async function drainWithComputes() {
  const cluster = await startCluster();
  const fleet = new Fleet(cluster);
  await fleet.addRabbits(8);
  await cluster.startControllers(["storage"]);
  const [folder, hosts] = [fs.mkdtempSync(`${cluster.dir}/warren-`), fleet.computes("rabbit1")];
  const isReal = Boolean(findOnPath("flux"));
  const flux = isReal ? await realFlux(folder, hosts) : standIn(folder, hosts);
  const warren = new Warren({
    flags: ["--kubeconfig", cluster.kubeconfig("operator"), "--data-dir", folder, "--port", "0"],
  });
  await warren.listening();
  await poll(async () => (await fetch(`${warren.url}/readyz`)).ok);
  const reporter = await startReporter(warren, flux.env);
  async function drain(drainComputes: boolean) {
    const time = await timed(() => carryOut(warren, "drain", "rabbit1", { drainComputes }));
    await carryOut(warren, "undrain", "rabbit1");
    const isBack = ({ scheduler, returning }: Record<string, unknown>) => scheduler === "up" && !returning;
    await poll(async () => (await warren.api.get("/computes?rabbit=rabbit1")).computes.every(isBack));
    return time;
  }
  const [withThem, without] = await sideBySide(
    5,
    () => drain(true),
    () => drain(false),
  );
  report(
    `A drain with its computes, in ${isReal ? "a real Flux" : "the stand-in for Flux"}`,
    ms(withThem),
    `${ms(withThem - without)} more than without`,
  );
  await Promise.all([reporter.stop(), warren.stop()]);
  flux.stop();
  await cluster.stop();
}

/** Forced, as every second rabbit has a job. No Flux of this size fits on one machine, so the stand-in counts the commands. */
export function allComputes(lab: Lab) {
  return lab.withWarren(async (warren) => {
    const [folder, all] = [lab.newFolder(), compressHostlist(lab.names)];
    const hosts = lab.names.flatMap((name) => lab.fleet.computes(name));
    const reporter = await startReporter(warren, standIn(folder, hosts).env);
    const count = (wanted: string) =>
      JSON.parse(fs.readFileSync(`${folder}/flux.json`, "utf8")).log.filter(([name]: string[]) => name === wanted)
        .length;
    await carryOut(warren, "drain", all, { force: true });
    await carryOut(warren, "undrain", all);
    await poll(
      async () => (await warren.api.audit("action=undrain-computes")).length === Math.min(1000, lab.names.length),
      500,
    );
    report(
      `Flux commands to drain ${hosts.length} computes`,
      String(count("drain")),
      `${count("undrain")} to undrain them`,
    );
    await reporter.stop();
  });
}
