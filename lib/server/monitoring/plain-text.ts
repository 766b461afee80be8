// Makes text safe to post to a chat, where it could otherwise act as markup or mention people. Slack and Mattermost
// read different markup and share no way to escape it, so each special character is broken up or replaced.
import { forReading } from "@/lib/common/for-reading";
import { zonedTimeText } from "@/lib/common/time-text";
import { tidyText } from "@/lib/model/outages/tidy-text";

/** Room for the hostlist of every other rabbit of a large fleet, and then its news. */
const LONGEST_LINE = 6000;
const ZERO_WIDTH_SPACE = "\u200B";

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };
/**
 * These marks act in pairs whatever is next to them, so a zero-width space does not stop them. They are replaced by
 * characters that look alike.
 */
const LOOKALIKES: Record<string, string> = { "*": "∗", "~": "∼", "`": "ˋ", $: "＄", _: "＿" };

/** Within a word, as in `disable_reason`, an underscore is no markup. */
const PAIRED_MARK = /[*~`$]|(?<![a-z\d])_|_(?![a-z\d])/gi;
/** The starts of mentions, channels, tags, [links](…), URLs and :emoji:. A zero-width space after one disables it. */
const OPENING_MARK = /[@#]|\](?=[([])|:(?=\/\/)|\bwww(?=\.)|(?<![a-z\d]):(?=[\w+-]+:)/gi;

/** The text as one line that the chat shows literally, and that mentions nobody. */
export const asPlainLine = (text: string) =>
  tidyText(text, LONGEST_LINE)
    .replaceAll(OPENING_MARK, `$&${ZERO_WIDTH_SPACE}`)
    .replaceAll(PAIRED_MARK, (mark) => LOOKALIKES[mark] ?? mark)
    .replaceAll(/[&<>]/g, (mark) => ENTITIES[mark] ?? mark);

/**
 * Rewrites the times and account names in a text for people to read. Times name their zone, by default the server's.
 */
export const forChat = (text: string, now: number, zone?: string) =>
  forReading(text, (time) => zonedTimeText(time, now, zone));
