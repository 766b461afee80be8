import { ChevronsUpDown } from "lucide-react";
import { usePushed } from "@/components/live/hooks";
import { Link } from "@/components/ui/controls/link";
import { Menu, MenuItem } from "@/components/ui/controls/menu";

/** The cluster's name. If there are peers, it is also a menu that leads to them. */
export function ClusterSwitch() {
  const { cluster, peers } = usePushed("overview");
  const name = <span className="min-w-0 leading-tight font-semibold">{cluster}</span>;
  if (peers.length === 0) return name;
  const trigger = (
    <button
      type="button"
      title="Switch cluster"
      className="flex h-8 min-w-0 items-center gap-1 rounded-md hover:text-accent"
    >
      {name}
      <ChevronsUpDown aria-hidden className="size-3.5 shrink-0 text-muted" />
    </button>
  );
  return (
    <Menu trigger={trigger} align="start">
      {peers.map((peer) => (
        <MenuItem key={peer.name} asChild>
          <a href={peer.url}>{peer.name}</a>
        </MenuItem>
      ))}
      <MenuItem asChild>
        <Link href="/clusters" className="text-accent">
          All clusters
        </Link>
      </MenuItem>
    </Menu>
  );
}
