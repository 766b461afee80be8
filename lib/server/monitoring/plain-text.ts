// Slack and Mattermost read different markup and share no escape for it, so each mark is broken or replaced here.
import { forReading } from "@/lib/common/for-reading";
import { zonedTimeText } from "@/lib/common/time-text";
import { tidyText } from "@/lib/model/outages/tidy-text";

/** Room for the hostlist of every other rabbit of a large fleet, and then its news. */
const LONGEST_LINE = 6000;
const ZERO_WIDTH_SPACE = "\u200B";

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };
/** These work in pairs, whatever stands beside them, so only another character stops them. */
const LOOKALIKES: Record<string, string> = { "*": "∗", "~": "∼", "`": "ˋ", $: "＄", _: "＿" };

/** Within a word, as in `disable_reason`, an underscore is no markup. */
const PAIRED_MARK = /[*~`$]|(?<![a-z\d])_|_(?![a-z\d])/gi;
/** Mentions, channels and tags, [links](…), addresses, and :emoji:. */
const OPENING_MARK = /[@#]|\](?=[([])|:(?=\/\/)|\bwww(?=\.)|(?<![a-z\d]):(?=[\w+-]+:)/gi;

/** One line that shows as it reads, and mentions nobody. */
export const asPlainLine = (text: string) =>
  tidyText(text, LONGEST_LINE)
    .replaceAll(OPENING_MARK, `$&${ZERO_WIDTH_SPACE}`)
    .replaceAll(PAIRED_MARK, (mark) => LOOKALIKES[mark] ?? mark)
    .replaceAll(/[&<>]/g, (mark) => ENTITIES[mark] ?? mark);

/** With no `zone`, times are in Warren's own, which they name. */
export const forChat = (text: string, now: number, zone?: string) =>
  forReading(text, (time) => zonedTimeText(time, now, zone));
