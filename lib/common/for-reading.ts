// Rewrites the timestamps and service accounts in plain text into the short forms that the pages show.
import { ACCOUNT_IN_TEXT, personText } from "./people";
import { TIME_IN_TEXT, timeIn } from "./times-in-text";

/**
 * Matches only at the start of the text, or after white space or "(". After a quote or an equals sign, the match is an
 * argument of a command, and must stay as it is so that the command still works when pasted.
 */
const asWord = ({ source }: RegExp) => new RegExp(`(?<![^\\s(])${source}`, "g");
const TIMES = asWord(TIME_IN_TEXT);
const ACCOUNTS = asWord(ACCOUNT_IN_TEXT);

export const forReading = (text: string, timeText: (time: number) => string) =>
  text
    .replace(ACCOUNTS, personText)
    .replace(TIMES, (match) => (Number.isNaN(timeIn(match)) ? match : timeText(timeIn(match))));
