// The set-up checks, which test rights, CRDs, files and settings without changing anything. Both `warren check` and the
// running server use them.
import { access, constants, stat } from "node:fs/promises";
import pLimit from "p-limit";
import { toSeeAccounts } from "@/lib/maintenance/permissions/accounts";
import { serviceAccountOf } from "@/lib/common/people";
import { discoverProvider } from "@/lib/server/sign-in/oidc";
import { NotInstalled } from "@/lib/cluster/errors";
import type { HttpCluster } from "@/lib/cluster/http-cluster";
import { KINDS, WATCHED } from "@/lib/cluster/kinds/kinds";
import { LEASE_NAME } from "@/lib/cluster/lease";
import { withCauses } from "@/lib/common/causes";
import { present, unique } from "@/lib/common/collections";
import { listed } from "@/lib/common/words";
import { readUsers } from "@/lib/record/jobs/flux/users-file";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { NodeObject } from "@/lib/model/objects/objects";
import type { Settings } from "@/lib/server/settings/settings";
import { requireWritable } from "@/lib/store/folder";
import { type Need, needsOf, rightInWords } from "./rights";

/**
 * What a check found. `problem` completes a sentence that begins with "Warren". `parts` are the things that are wrong.
 */
export type Fault = { problem: string; fix: string; parts?: string[] };
/**
 * `run` resolves to null if all is well, and rejects if it cannot tell. /readyz fails until the `vital` checks have
 * passed.
 */
export type SetUpCheck = { name: string; vital?: true; run(): Promise<Fault | null> };

type Given = {
  settings: Settings;
  cluster: HttpCluster;
  /** Null for the demo. */
  folder: string | null;
  readFleet: () => Promise<{ rabbits: string[]; nodes: NodeObject[] }>;
};

const REVIEWS_AT_ONCE = 4;

/** Makes a check that fails, with this problem and fix, if `attempt` rejects. */
export const trying = (name: string, attempt: () => Promise<unknown>, problem: string, fix: string): SetUpCheck => ({
  name,
  run: () =>
    attempt().then(
      () => null,
      (error: unknown) => ({ problem, fix: `${fix} Cause: ${withCauses(error).replace(/\.$/, "")}.` }),
    ),
});

const rights = (cluster: HttpCluster, { purpose, vital, rights: wanted }: Need): SetUpCheck => ({
  name: `the rights to ${purpose}`,
  vital,
  async run() {
    const allowed = await pLimit(REVIEWS_AT_ONCE).map(wanted, (right) => cluster.isAllowed(null, right));
    const parts = wanted.filter((_, at) => !allowed[at]).map(rightInWords);
    const fix = `Give its account the right to ${listed(parts, 30)}, as the chart and deploy/roles.yaml do.`;
    return parts.length > 0 ? { problem: `lacks the rights to ${purpose}`, fix, parts } : null;
  },
});

/**
 * Checks that Warren can tell when a requester's ServiceAccount has been deleted. Only Warren's own namespace is
 * checked, where people's accounts are assumed to be. Someone whose account is elsewhere is told of the missing right
 * when they confirm a plan.
 */
function rightToSeeAccounts(cluster: HttpCluster): SetUpCheck {
  const purpose = "notice deleted accounts";
  return {
    name: `the rights to ${purpose}`,
    async run() {
      const own = serviceAccountOf(await cluster.ownName());
      return own && rights(cluster, { purpose, rights: [toSeeAccounts(own.namespace)] }).run();
    },
  };
}

async function missingCrds(cluster: HttpCluster): Promise<Fault | null> {
  const parts: string[] = [];
  for (const kind of KINDS.filter((one) => !WATCHED[one].optional)) {
    await cluster.requireServed(kind).catch((error: unknown) => {
      if (!(error instanceof NotInstalled)) throw error;
      parts.push(`${kind}.${WATCHED[kind].group}`);
    });
  }
  const fix = "Install DWS and NNF, or check that --kubeconfig and --context name the right cluster.";
  return parts.length > 0 ? { problem: `finds no CRD for ${listed(parts)}`, fix, parts } : null;
}

async function oddLabels({ settings, readFleet }: Given): Promise<Fault | null> {
  const { rabbits, nodes } = await readFleet();
  const fleet = new Set(rabbits);
  const unknownRabbits = [...settings.labelsByRabbit.keys()].filter((name) => !fleet.has(name));
  if (unknownRabbits.length > 0)
    return {
      problem: `has labels for ${compressHostlist(unknownRabbits)}, which it does not find among the rabbits`,
      fix: "Correct --label.",
      parts: unknownRabbits,
    };
  const keys = unique(settings.limits.flatMap((limit) => (limit.by === "labels" ? limit.keys : [])));
  const labels = [
    ...settings.labelsByRabbit.values(),
    ...nodes.filter(({ key }) => fleet.has(key)).map((node) => node.labels),
  ];
  const parts = keys.filter((key) => !labels.some((ofRabbit) => Object.hasOwn(ofRabbit, key)));
  const fix = "Label the Nodes, or give the labels with --label KEY=VALUE:HOSTLIST.";
  return parts.length > 0
    ? { problem: `has a limit by the label ${listed(parts)}, which no rabbit has`, fix, parts }
    : null;
}

async function requireReadable(file: string): Promise<void> {
  await access(file, constants.R_OK);
  if ((await stat(file)).isDirectory()) throw new Error("it is a folder");
}

export function checksOf(given: Given): SetUpCheck[] {
  const { settings, cluster, folder } = given;
  const { kubeAuditLog, usersFile, oidcIssuer, leaseNamespace, peer } = settings;
  const needs = needsOf(settings);
  const readable = (name: string, file: string, flag: string) =>
    trying(name, () => requireReadable(file), `cannot read ${file}`, `Let its user read that, or correct ${flag}.`);
  return present<SetUpCheck>([
    ...needs.map((need) => rights(cluster, need)),
    settings.auth === "cluster" && !settings.readOnly && rightToSeeAccounts(cluster),
    { name: "the CRDs", run: () => missingCrds(cluster) },
    needs.some((need) => need.rights.some(({ resource }) => resource === "leases")) && {
      name: "the Lease",
      vital: true,
      async run() {
        const refusal = await cluster.whyNoLease(leaseNamespace, LEASE_NAME);
        const fix = `Name a namespace that exists with --lease-namespace. Cause: ${refusal}.`;
        return refusal ? { problem: `cannot make its Lease in ${leaseNamespace}`, fix } : null;
      },
    },
    (settings.label.length > 0 || settings.limits.some(({ by }) => by === "labels")) && {
      name: "the labels",
      run: () => oddLabels(given),
    },
    folder !== null &&
      trying(
        "the data folder",
        () => requireWritable(folder),
        `cannot write to ${folder}`,
        "Let its user write there, or change --data-dir.",
      ),
    kubeAuditLog && readable("the audit log", kubeAuditLog, "--kube-audit-log"),
    usersFile &&
      trying(
        "the users file",
        () => readUsers(usersFile),
        `cannot use ${usersFile}`,
        "Correct it, or leave out --users-file.",
      ),
    ...peer.map(({ name, tokenFile }) => tokenFile && readable(`the token for ${name}`, tokenFile, "--peer")),
    oidcIssuer &&
      trying(
        "the sign-in provider",
        () => discoverProvider(new URL(oidcIssuer), settings),
        "cannot reach its sign-in provider",
        "Check --oidc-issuer, and NODE_EXTRA_CA_CERTS for a private authority.",
      ),
  ]);
}
