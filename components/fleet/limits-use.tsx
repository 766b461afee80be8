import clsx from "clsx";
import { listed, plural } from "@/lib/common/words";
import type { GroupUse } from "@/lib/maintenance/scheduling/limits";
import { withQuery } from "@/components/live/api";
import { usePushed } from "@/components/live/hooks";
import { Link } from "@/components/ui/controls/link";
import { Notice } from "@/components/ui/notice";
import { Panel } from "@/components/ui/panel";

const MOST_GROUPS_SHOWN = 8;

/** A group is shown by its values alone: "cabinet=x1000" as "x1000". */
function Use({ group, out, rabbits, allowed }: GroupUse) {
  const full = out >= allowed;
  return (
    <span className={clsx("sentence rounded bg-well px-1.5 py-0.5", full && "font-medium text-warn")}>
      {group && `${group.replaceAll(/[^,=]*=/g, "") || group}: `}
      {rabbits ? <Link href={withQuery("/", { q: rabbits })}>{out}</Link> : out} of {allowed} out
      {full && (out > allowed ? ", over" : ", full")}
    </span>
  );
}

/** For each limit on how many rabbits may be out at once, how much of it is used in each of its groups. */
export function LimitsUse() {
  const { limits } = usePushed("overview");
  if (limits === null)
    return (
      <Notice tone="warn">Nodes cannot be read, so the limits cannot be counted and nothing more goes out.</Notice>
    );
  if (limits.length === 0) return null;
  return (
    <Panel title="Limits">
      <ul className="panel divide-y">
        {limits.map(({ limit, groups, unmatchedKeys }, at) => {
          const fullestFirst = groups
            .filter(({ out }) => out > 0 || groups.length === 1)
            .sort((a, b) => a.allowed - a.out - (b.allowed - b.out));
          const shown = fullestFirst.slice(0, MOST_GROUPS_SHOWN);
          const rest = groups.length - shown.length;
          return (
            <li key={at} className="flex flex-wrap items-center gap-x-2 gap-y-1 px-4 py-1.5">
              <span className="font-medium">{limit}</span>
              {shown.map((use) => (
                <Use key={use.group} {...use} />
              ))}
              {rest > 0 && (
                <span className="text-muted">
                  {plural(rest, shown.length > 0 ? "other group" : "group")}
                  {fullestFirst.length === shown.length && " with none out"}
                </span>
              )}
              {unmatchedKeys.length > 0 && (
                <span className="font-medium text-warn">
                  No rabbit has {listed(unmatchedKeys)}, so this limits nothing.
                </span>
              )}
            </li>
          );
        })}
      </ul>
    </Panel>
  );
}
