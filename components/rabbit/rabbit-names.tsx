import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { withQuery } from "../live/api";
import { Link } from "../ui/link";

const LONGEST_SHOWN = 120;

/** One rabbit links to its page, and several to the fleet, filtered to them. */
export function RabbitNames({ names }: { names: string[] }) {
  const hostlist = compressHostlist(names);
  const href = names.length === 1 ? `/rabbits/${encodeURIComponent(hostlist)}` : withQuery("/", { q: hostlist });
  return (
    <Link href={href} className={names.length === 1 ? "link font-medium" : "link font-medium wrap-anywhere"}>
      {hostlist.length > LONGEST_SHOWN ? `${hostlist.slice(0, LONGEST_SHOWN)}… (${names.length} rabbits)` : hostlist}
    </Link>
  );
}
