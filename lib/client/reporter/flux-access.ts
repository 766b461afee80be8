// The only Flux commands of Warren's that change anything. Each argument goes to flux as it is, with no shell.
import type { FluxAccess } from "./compute-manager";
import type { FluxCommand } from "@/lib/model/flux/orders";
import { compressHostlist, expandHostlist } from "@/lib/model/hostlists/hostlist";
import { isOwner, refuseNestedInstance } from "./read-flux";
import { readDrainLog, reasonsIn } from "./read-flux-drains";
import { readDrained } from "./read-flux-nodes";
import { flux } from "./run-flux";

/**
 * Without --update, one compute that is drained already would fail the whole drain. With it, that compute just keeps
 * its reason. --force replaces the reason.
 */
const ARGUMENTS: Record<FluxCommand["does"], string[]> = {
  drain: ["drain", "--update"],
  reword: ["drain", "--force"],
  undrain: ["undrain"],
};

export const fluxAccess: FluxAccess = {
  async hosts() {
    const [hosts, mayDrain] = await Promise.all([flux("getattr", "hostlist"), isOwner(), refuseNestedInstance()]);
    if (!mayDrain) throw new Error("The reporter does not run as Flux's owner, who alone may drain a node.");
    if (expandHostlist(hosts).length === 1)
      throw new Error("The reporter's Flux has one host, and so is not the system instance.");
    return hosts.trim();
  },

  async readDrains(withLog) {
    const listed = await readDrained();
    // The eventlog is read after the list, so that it has every drain that the list has.
    const log = withLog ? await readDrainLog() : null;
    const drained = listed.map((node) => {
      const inFlux = {
        scheduler: "drained",
        draining: node.state === "draining",
        reason: node.reason || null,
      } as const;
      return [node.name, { ...inFlux, reasons: log && reasonsIn(log, node) }] as const;
    });
    return { drained: new Map(drained), lastUndrains: log?.lastUndrains ?? new Map() };
  },

  async run({ does, computes, reason }) {
    // The "--" is needed because the reason can be someone else's that is being restored, and can begin with a dash.
    await flux("resource", ...ARGUMENTS[does], "--", compressHostlist(computes), ...(reason ? [reason] : []));
  },
};
