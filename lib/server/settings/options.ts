// Every setting, once. The key gives the flag, the WARREN_* variable and the key in the settings file.
import { MARKINGS } from "@/lib/model/flux/flux-view";
import { DRAIN_SCOPES } from "@/lib/model/rabbits/rabbit-schemas";
import { parseLink } from "./link";
import { parsePeer } from "./peer";
import * as value from "./values";

export type Option<Value> = {
  help: string;
  /** How `--help` shows its argument. A switch has none. */
  argument?: string;
  repeats?: boolean;
  /** The default, as it would be typed. */
  initial: string[];
  read(texts: string[]): Value;
};

const optional = <Value>(
  argument: string,
  parse: (text: string) => Value,
  help: string,
): Option<Value | undefined> => ({
  help,
  argument,
  initial: [],
  read: ([text]) => (text === undefined ? undefined : parse(text)),
});
const single = <Value>(
  argument: string | undefined,
  parse: (text: string) => Value,
  initial: string,
  help: string,
): Option<Value> => ({
  help,
  argument,
  initial: [initial],
  read: ([text = initial]) => parse(text),
});
const flag = (help: string, initial = "false") => single(undefined, value.yesOrNo, initial, help);
const many = <Value>(
  argument: string,
  parse: (text: string) => Value | Value[],
  initial: string[],
  help: string,
): Option<Value[]> => ({
  help,
  argument,
  repeats: true,
  initial,
  read: (texts) => texts.flatMap(parse),
});

export const OPTIONS = {
  kubeconfig: optional("FILE", value.text, "the kubeconfig; else KUBECONFIG, ~/.kube/config, in-cluster, the demo"),
  context: optional("NAME", value.text, "the kubeconfig's context"),
  clusterName: optional("NAME", value.text, "the name shown on every page; else the kubeconfig's"),
  demo: flag("run a simulated cluster"),
  demoRabbits: single("N", value.between(8, 704), "64", "the size of the demo's fleet"),
  host: single("ADDRESS", value.text, "127.0.0.1", "the address to listen on"),
  port: single("PORT", value.between(0, 65_535), "3000", "the port to listen on; 0 picks a free one"),
  publicUrl: optional("URL", value.origin, "the address that browsers use, when Warren is behind a proxy"),
  allowedHosts: many("A,B", value.names, [], "more names to accept in the Host header"),
  trustProxy: flag("take the client's address from the last X-Forwarded-For entry"),
  adoptCluster: flag("keep using this data folder after the cluster has been rebuilt"),
  dataDir: optional("DIR", value.text, "where the record is kept; else a folder for the cluster under XDG_STATE_HOME"),
  readOnly: flag("change nothing in the cluster"),
  settle: single(
    "DURATION",
    value.duration,
    "10s",
    "how long a rabbit must be out and idle before its pods are evicted",
  ),
  kubeAuditLog: optional("FILE", value.text, "the API server's audit log, to name who made outside changes"),
  fluxMarksComputes: single(
    MARKINGS.join("|"),
    value.oneOf(...MARKINGS),
    "drain",
    "what Flux does here to a compute that loses its rabbit: drain it, give it the badrabbit property, or nothing; what Flux reports outranks this",
  ),
  stuckAfter: single(
    "DURATION",
    value.duration,
    "30m",
    "how long a job may make no progress before it counts as stuck",
  ),
  longestJob: single(
    "DURATION",
    value.duration,
    "14d",
    "how long a job may run before it counts as abandoned, where Flux does not report",
  ),
  keepJobs: single("DURATION", value.duration, "90d", "how long a job that has ended can still be found"),
  link: many("NAME=URL", parseLink, [], "a link on each rabbit's page, with {rabbit} in the address"),
  usersFile: optional("FILE", value.text, "a file in passwd format that gives names for user numbers"),
  label: many("KEY=VALUE:HOSTLIST", value.label, [], "a label for these rabbits, as if their Nodes had it"),

  maxSimultaneousCordon: many(
    "N|P%",
    value.limit("fleet"),
    ["-1"],
    "how many rabbits may be out at once; -1 is no limit",
  ),
  maxSimultaneousCordonForLabels: many(
    "LIMIT,KEY[,KEY…]",
    value.limit("labels"),
    [],
    "the same within each group of equal Node labels",
  ),
  maxSimultaneousCordonForTaints: many(
    "LIMIT,KEY[,KEY…]",
    value.limit("taints"),
    [],
    "the same within each group of equal taints",
  ),
  leaseNamespace: single("NAME", value.name, "default", "where the Lease that serializes admission lives"),
  usePreferredNoScheduleTaint: flag("mark a rabbit that waits for its turn with a PreferNoSchedule taint"),
  drainBuffer: single("DURATION", value.duration, "0s", "the least time between the starts of two drains"),

  comeUpWithin: single(
    "DURATION",
    value.duration,
    "20m",
    "how long a rabbit gets to come up after a restore, or to pass a roll's check",
  ),
  wornAt: single("PERCENT", value.percentage, "90", "the share of its rated life from which a drive is a problem"),
  healthyFor: single(
    "DURATION",
    value.durationText,
    "2m",
    "how long a rabbit must stay well before a roll puts it back",
  ),
  dueWarning: single(
    "DURATION",
    value.duration,
    "2h",
    "how long before a due time Warren names the rabbits that are not ready",
  ),
  requireApproval: many(
    "force,override,N",
    value.approvalRules,
    [],
    "what a second person must approve: a forced drain, an override, a batch of N rabbits or more",
  ),
  approvalExpires: single("DURATION", value.duration, "24h", "how long a request waits for its approval"),

  onCondition: many(
    "TYPE[=STATUS[,DURATION]]",
    value.rule,
    [],
    "take out each rabbit whose Node has held this condition, such as Ready=Unknown,10m or 'Ready!=True'",
  ),
  onConditionAction: single("disable|drain", value.oneOf("disable", "drain"), "disable", "what the rules do"),
  onConditionDryRun: flag("only record what the rules would do"),

  nodeTaint: flag("false: never add a taint, and block drains", "true"),
  drainScope: single(
    DRAIN_SCOPES.join("|"),
    value.oneOf(...DRAIN_SCOPES),
    "node",
    "evict from the whole node, or only from the managed namespaces",
  ),
  managedNamespaces: many(
    "A,B",
    value.names,
    ["nnf-system,nnf-dm-system"],
    "the namespaces that --drain-scope namespaces evicts from",
  ),

  auth: single(
    "local|cluster",
    value.oneOf("local", "cluster"),
    "local",
    "one start-up token, or each person's own sign-in and RBAC",
  ),
  sessionLifetime: single("DURATION", value.duration, "8h", "how long a sign-in lasts with --auth cluster"),
  oidcIssuer: optional("URL", value.webAddress, "the OpenID Connect provider"),
  oidcClientId: optional("ID", value.text, "Warren's client id at the provider"),
  oidcClientSecret: optional("SECRET", value.text, "its secret; prefer the variable, as other users can read flags"),
  oidcScopes: many("A,B", value.words, ["openid,profile,email"], "the scopes to ask for"),
  oidcUsernameClaim: single("CLAIM", value.text, "sub", "the claim that names the person"),
  oidcUsernamePrefix: single("PREFIX", value.text, "oidc:", "put before that name; - for none"),
  oidcGroupsClaim: single("CLAIM", value.text, "groups", "the claim that lists their groups"),
  oidcGroupsPrefix: single("PREFIX", value.text, "oidc:", "put before each group; - for none"),

  peer: many("NAME=URL[,TOKEN_FILE]", parsePeer, [], "another cluster's Warren, whose health to show"),
  allowPlainHttp: flag("send a peer's token to another host over plain HTTP"),

  webhookUrl: optional("URL", value.webAddress, "a Slack or Mattermost incoming webhook"),
  logLevel: single("LEVEL", value.oneOf("debug", "info", "warn", "error"), "info", "debug, info, warn or error"),
};

export type OptionName = keyof typeof OPTIONS;
export const OPTION_NAMES = Object.keys(OPTIONS) as OptionName[];

export const flagOf = (name: string) => name.replaceAll(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
export const variableOf = (name: string) => `WARREN_${flagOf(name).replaceAll("-", "_").toUpperCase()}`;
