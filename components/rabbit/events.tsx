import { useQuery } from "@tanstack/react-query";
import { plural } from "@/lib/common/words";
import { read } from "@/components/live/api";
import { Notice } from "@/components/ui/notice";
import { Prose } from "@/components/ui/text/prose";
import { ShortList } from "@/components/ui/short-list";
import { Empty, Panel } from "@/components/ui/panel";
import { Time } from "@/components/ui/text/time";

/** The rabbit's Kubernetes Events. Warren does not watch those, so the page polls for them while it is in view. */
export function Events({ name }: { name: string }) {
  const { data, error } = useQuery({
    queryKey: ["fetched", "events", name],
    queryFn: () => read("/rabbits/{name}/events", { name }),
    refetchInterval: 15_000,
  });
  const unread = data?.unread ?? error?.message;
  if (unread && !data?.events?.length) {
    return (
      <Panel title="Events">
        <Empty>{unread}</Empty>
      </Panel>
    );
  }
  const lines = (data?.events ?? []).map(({ time, type, about, reason, message, count }, at) => (
    <li key={at} className="px-4 py-1.5">
      <b className={type === "Warning" ? "font-medium text-warn" : "font-medium"}>{reason}</b> <Prose text={message} />{" "}
      <span className="text-muted">
        {about}, <Time at={time} as="ago" />
        {count > 1 && `, ${count} times`}
      </span>
    </li>
  ));
  if (lines.length === 0) return null;
  return (
    <div className="space-y-2">
      <ShortList title="Events" lines={lines} atFirst={5} />
      {unread && <Notice tone="warn">{unread}</Notice>}
      {data?.older ? (
        <p className="text-muted">A support bundle also has the {plural(data.older, "older Event")}.</p>
      ) : null}
    </div>
  );
}
