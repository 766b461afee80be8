import { expandHostlist } from "@/lib/model/hostlists/hostlist";
import { realFluxLine } from "./real-flux";
import { expect, type Shell } from "./shell";
import { standInFlux } from "./stand-in-flux";

/** Starts a real Flux with these hosts, or the stand-in. Resolves to the variable that makes `flux` use it. */
export async function startFlux(sh: Shell, real: boolean, hosts: string[]) {
  if (!real) return standInFlux(sh, { hosts });
  const flux = sh.start(realFluxLine(sh.folder, hosts));
  await expect.poll(() => flux.stdout, { timeout: 60_000 }).toContain("\n");
  return { FLUX_URI: flux.stdout.trim() };
}

/** The reason that Flux itself shows for each drained node. */
export async function drainedIn(sh: Shell, env: { FLUX_URI: string }) {
  const { out } = await sh("flux resource drain -no '{timestamp}|{state}|{nodelist}|{reason}'", env);
  const lines = out
    .split("\n")
    .filter(Boolean)
    .map((line) => line.split("|"));
  return Object.fromEntries(
    lines.flatMap(([, , nodes, ...reason]) => expandHostlist(nodes).map((node) => [node, reason.join("|")])),
  );
}
