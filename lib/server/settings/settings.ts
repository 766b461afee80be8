// Turns the texts from flags, variables and the settings file into typed settings, and refuses contradictory ones.
import { present } from "@/lib/common/collections";
import { isLoopback } from "@/lib/common/loopback";
import { messageOf } from "@/lib/common/words";
import type { Limit } from "@/lib/maintenance/scheduling/limits";
import { isDrain } from "@/lib/model/actions/traits";
import { flagOf, type Option, OPTION_NAMES, type OptionName, OPTIONS } from "./options";
import { peerFaults } from "./peer";
import { labelsByRabbit } from "./values";

type Chosen = { [Name in OptionName]: ReturnType<(typeof OPTIONS)[Name]["read"]> };
export type Settings = Chosen & { limits: Limit[]; labelsByRabbit: Map<string, Record<string, string>> };

/**
 * One place that settings come from. `where` gives a setting's name in that place, such as --port or WARREN_PORT, for
 * errors.
 */
export type SettingsSource = { texts: Partial<Record<OptionName, string[]>>; where(name: OptionName): string };

function choose(name: OptionName, sources: SettingsSource[]): unknown {
  const option: Option<unknown> = OPTIONS[name];
  const given = ({ texts }: SettingsSource) => present(texts[name]?.map((text) => text.trim()) ?? []);
  const source = sources.find((candidate) => given(candidate).length > 0);
  if (!source) return option.read(option.initial);
  try {
    const texts = given(source);
    if (!option.repeats && texts.length > 1) throw new Error("it takes one value");
    return option.read(texts);
  } catch (error) {
    throw new Error(`${source.where(name)}: ${messageOf(error)}.`, { cause: error });
  }
}

function contradictions(settings: Settings): string[] {
  const hasRules = settings.onCondition.length > 0;
  const needTaints = present([
    settings.usePreferredNoScheduleTaint && "--use-preferred-no-schedule-taint",
    isDrain(settings.onConditionAction) && `--on-condition-action ${settings.onConditionAction}`,
    settings.drainScope === "namespaces" && "--drain-scope namespaces",
    settings.drainBuffer > 0 && "--drain-buffer",
  ]);
  const oidcNeeds = (["oidcClientId", "publicUrl"] as const)
    .filter((name) => !settings[name])
    .map((name) => `--${flagOf(name)}`);
  return present([
    settings.demo &&
      (settings.kubeconfig ?? settings.context) &&
      "--demo cannot be combined with --kubeconfig or --context.",
    !settings.nodeTaint && needTaints.length > 0 && `--node-taint=false contradicts ${needTaints.join(" and ")}.`,
    hasRules &&
      settings.limits.length === 0 &&
      "--on-condition needs a limit such as --max-simultaneous-cordon 10%, or one condition could take out the whole fleet.",
    hasRules &&
      settings.readOnly &&
      !settings.onConditionDryRun &&
      "--on-condition contradicts --read-only, unless you add --on-condition-dry-run.",
    settings.drainScope === "namespaces" &&
      settings.managedNamespaces.length === 0 &&
      "--drain-scope namespaces needs --managed-namespaces.",
    ...peerFaults(settings.peer, settings.allowPlainHttp),
    settings.sessionLifetime < 1000 && "--session-lifetime must be at least 1s.",
    settings.requireApproval.length > 0 &&
      settings.auth !== "cluster" &&
      "--require-approval needs --auth cluster, as with one shared token Warren cannot tell two people apart.",
    settings.oidcIssuer && settings.auth !== "cluster" && "--oidc-issuer needs --auth cluster.",
    settings.oidcIssuer?.match(/^http:/i) &&
      !isLoopback(new URL(settings.oidcIssuer).hostname) &&
      "--oidc-issuer must be an https:// URL, except on loopback.",
    settings.oidcIssuer && oidcNeeds.length > 0 && `--oidc-issuer needs ${oidcNeeds.join(" and ")}.`,
  ]);
}

/** The first source that gives a setting wins. Throws a message for the person who started Warren. */
export function resolveSettings(sources: SettingsSource[]): Settings {
  const chosen = Object.fromEntries(OPTION_NAMES.map((name) => [name, choose(name, sources)])) as Chosen;
  const limits = [
    ...chosen.maxSimultaneousCordon,
    ...chosen.maxSimultaneousCordonForLabels,
    ...chosen.maxSimultaneousCordonForTaints,
  ];
  const settings = { ...chosen, limits, labelsByRabbit: labelsByRabbit(chosen.label) };
  const faults = contradictions(settings);
  if (faults.length > 0) throw new Error(faults.join("\n"));
  return settings;
}
