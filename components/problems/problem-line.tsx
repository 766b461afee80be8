import { TONES } from "../ui/tones";
import { MARKS } from "./marks";

export function ProblemIcon({ urgent }: { urgent: boolean }) {
  const { Icon, tone, words } = MARKS[urgent ? "urgent" : "open"];
  return <Icon aria-label={words} className={`mt-0.5 size-4 shrink-0 ${TONES[tone]}`} />;
}
